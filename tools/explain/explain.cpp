#include "tools/explain/explain.hpp"

#include <algorithm>
#include <cmath>

#include "sim/errors.hpp"
#include "tools/format/command_text.hpp"
#include "tools/format/document.hpp"
#include "tools/series_jobs.hpp"
#include "tools/study/doubts.hpp"
#include "tools/study/wording.hpp"
#include "tools/worker.hpp"

namespace fabricast::study {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Input, name, value)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Upgrade, name, description, changes, is_combined)

namespace {

/// A run to make, and what to do with its result.
struct Experiment {
  std::string name;
  std::function<Finding()> run;
  std::function<void(const Result&)> record;
};

std::pair<Finding, std::vector<Upgrade>> survey_in_worker(const Trial& trial) {
  const Json fields = Json::parse(in_worker([&] {
    const auto [finding, upgrades] = survey(trial);
    return document({{"finding", encode(finding)}, {"upgrades", upgrades}});
  }));
  return {decode_finding(fields.at("finding")), fields.at("upgrades")};
}

/// Puts the run of an HPL.dat with the highest rate in the job's place, and returns any notes on that.
std::vector<std::string> choose_best_run(Job& job) {
  const SeriesJobs runs = jobs_of_series(job);
  if (runs.jobs.size() == 1) {
    job = runs.jobs.front();
    return {};
  }
  const std::vector<Result> results = run_series(job).results;
  const auto rate_of = [](const Result& result) { return result.figures.at("gflops"); };
  const std::size_t best = std::ranges::max_element(results, {}, rate_of) - results.begin();
  job = runs.jobs[best];
  const auto& chosen = job.options.values;
  return {fmt::format("Of the {} runs in the HPL.dat, this is the one with the highest rate: {}, n={} nb={} grid={}.",
                      results.size(), runs.cases[best].code, chosen.at("n"), chosen.at("nb"), chosen.at("grid"))};
}

/// Another machine may choose another block size, and so a slightly different matrix; the rate allows for that.
Seconds time_for_same_work(const Result& changed, const Result& base) {
  const Seconds time = changed.over_seeds.mean_s;
  if (!base.options.contains("n") || changed.options.at("n") == base.options.at("n")) {
    return time;
  }
  return time * (base.figures.at("gflops") * base.time_s) / (changed.figures.at("gflops") * changed.time_s);
}

/// The experiments refer to `found`, so they are made once its lists are complete.
std::vector<Experiment> experiments_for(Explanation& found, const std::vector<Upgrade>& upgrades,
                                        const std::vector<Doubt>& doubts, bool is_literal) {
  const Seconds base = found.result.over_seeds.mean_s;
  std::vector<Experiment> experiments;
  for (const Upgrade& upgrade : upgrades) {
    const auto record = [&, base](const Result& result) {
      Upgrade& made = (upgrade.is_combined ? found.combined_upgrades : found.upgrades).emplace_back(upgrade);
      made.time_s = time_for_same_work(result, found.result);
      made.speedup = made.time_s == base ? 1 : base / made.time_s;
      made.bottleneck = result.bottleneck;
    };
    experiments.push_back(
        {upgrade.description, [&, is_literal] { return attempt_with(upgrade, found.trial, is_literal); }, record});
  }
  experiments.push_back({"a perfect network",
                         [&] { return attempt_on_perfect_network(found.trial, found.result.library == "nccl"); },
                         [&, base](const Result& result) {
                           found.perfect_network_s = std::min(base, time_for_same_work(result, found.result));
                         }});
  for (const Doubt& doubt : doubts) {
    const std::size_t index = found.sensitivities.size();
    found.sensitivities.push_back({doubt.key, doubt.value, doubt.reason});
    for (const std::string& end : doubt.ends) {
      const auto record = [&, index, base](const Result& result) {
        Sensitivity& sensitivity = found.sensitivities[index];
        sensitivity.ends.push_back({end, time_for_same_work(result, found.result)});
        sensitivity.swing = std::max(sensitivity.swing, std::abs(sensitivity.ends.back().time_s / base - 1));
      };
      experiments.push_back({doubt.key + "=" + end,
                             [&] {
                               return attempt(with_inputs(found.trial, {{doubt.key, end}}));
                             },
                             record});
    }
  }
  return experiments;
}

Json describe_upgrade(const Upgrade& upgrade) {
  Json settings = Json::array();
  Json options = Json::object();
  for (const Input& change : upgrade.changes) {
    if (is_setting(change.name)) {
      settings.push_back(inputs_text({change}));
    } else {
      options[change.name] = change.value;
    }
  }
  return {{"name", upgrade.name},
          {"description", upgrade.description},
          {"parameter", upgrade.changes.front().name},
          {"value", upgrade.changes.front().value},
          {"settings", settings},
          {"options", options},
          {"time_s", upgrade.time_s},
          {"speedup", upgrade.speedup},
          {"bottleneck", upgrade.bottleneck}};
}

Json describe_sensitivity(const Sensitivity& sensitivity) {
  const auto describe = [](const Sensitivity::End& end) { return Json{{"value", end.value}, {"time_s", end.time_s}}; };
  return {{"key", sensitivity.key},
          {"value", sensitivity.value},
          {"reason", sensitivity.reason},
          {"ends", array_of(sensitivity.ends, describe)},
          {"swing", sensitivity.swing}};
}

} // namespace

const Parameter& assumptions_parameter() {
  static const Parameter count{
      "assumptions", "How many assumed values to simulate at the ends of their ranges", "5", Dimension::count, 0, 1000};
  return count;
}

Explanation explain(Trial trial, const Progress& progress) {
  const auto most_doubts = static_cast<std::size_t>(*trial.job.options.integer(assumptions_parameter()));
  trial.job.options.values.erase(assumptions_parameter().name);
  std::vector<std::string> notes = reads_input(trial.job) ? choose_best_run(trial.job) : std::vector<std::string>();
  check_trial(trial);
  const auto [base, upgrades] = survey_in_worker(trial);
  if (!base.unsupported.empty()) {
    notes.push_back(unsupported_note(trial.trace, base.unsupported));
  }
  Explanation found{.trial = std::move(trial), .result = *base.result, .notes = std::move(notes)};
  std::vector<Doubt> doubts = doubts_of(base);
  doubts.resize(std::min(doubts.size(), most_doubts));
  const std::vector<Experiment> experiments = experiments_for(found, upgrades, doubts, !base.hardware);

  std::vector<Finding> findings(experiments.size());
  std::size_t done = 0;
  progress("what-ifs", done, experiments.size());
  in_workers(
      experiments.size(), [&](std::size_t index) { return encode(experiments[index].run()); },
      [&](std::size_t index, const Reply& reply) {
        findings[index] = finding_of(reply);
        progress("what-ifs", ++done, experiments.size());
      });
  for (std::size_t index = 0; index < experiments.size(); ++index) { // in order, so that ties always fall the same way
    if (findings[index].result) {
      experiments[index].record(*findings[index].result);
    } else {
      found.notes.push_back(
          fmt::format("It could not run with {}: {}", experiments[index].name, findings[index].error));
    }
  }
  std::ranges::stable_sort(found.upgrades, std::greater(), &Upgrade::speedup);
  std::ranges::stable_sort(found.combined_upgrades, std::greater(), &Upgrade::speedup);
  std::erase_if(found.sensitivities, [](const Sensitivity& each) { return each.ends.empty(); });
  std::ranges::stable_sort(found.sensitivities, std::greater(), &Sensitivity::swing);
  found.answer = sentences_of(found);
  return found;
}

std::string as_json(const Explanation& explanation) {
  Json fields = describe_result(explanation.result);
  fields.update(
      {{"command", command_text(command_words({"explain", subject_of(explanation.trial)}, explanation.trial.job))},
       {"answer", explanation.answer},
       {"notes", explanation.notes},
       {"upgrades", array_of(explanation.upgrades, describe_upgrade)},
       {"combined_upgrades", array_of(explanation.combined_upgrades, describe_upgrade)},
       {"perfect_network_s", explanation.perfect_network_s ? Json(*explanation.perfect_network_s) : Json()},
       {"sensitivities", array_of(explanation.sensitivities, describe_sensitivity)}});
  return document(std::move(fields));
}

} // namespace fabricast::study
