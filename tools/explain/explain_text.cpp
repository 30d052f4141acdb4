#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "tools/explain/explain.hpp"
#include "tools/format/result_text.hpp"
#include "tools/format/text.hpp"
#include "tools/study/wording.hpp"

namespace fabricast::study {
namespace {

constexpr double least_gain = 1.02;  // below this, an upgrade is not worth naming
constexpr double least_swing = 0.02; // nor an assumption worth measuring
constexpr double clearly_better = 1.05;
constexpr double least_share_shown = 0.005;
constexpr double bar_columns = 40;

std::string limit_sentence(const Result& result) {
  const TimeShare& first = result.critical_path[0];
  const TimeShare& second = result.critical_path[1];
  const std::string next =
      second.time_s < result.time_s / 10
          ? ""
          : fmt::format("; next is {}, with {}", plain_cause(second.name), percent(second.time_s / result.time_s));
  return fmt::format("It takes {}, and the bottleneck is {}, with {} of the critical path{}.", time_text(result.time_s),
                     plain_cause(first.name), percent(first.time_s / result.time_s), next);
}

std::string upgrade_sentence(const Explanation& explanation) {
  const double best = explanation.upgrades.empty() ? 1 : explanation.upgrades.front().speedup;
  std::string text = best < least_gain
                         ? "No single upgrade makes it clearly faster."
                         : fmt::format("The best single upgrade is {}, which makes it {:.2f} times as fast.",
                                       explanation.upgrades.front().description, best);
  const std::vector<Upgrade>& combined = explanation.combined_upgrades;
  if (!combined.empty() && combined.front().speedup > best * clearly_better) {
    text += fmt::format(" The NIC and its PCIe slot hold each other back: with {}, it is {:.2f} times as fast.",
                        combined.front().description, combined.front().speedup);
  }
  return text;
}

std::string perfect_sentence(Seconds perfect, Seconds time) {
  constexpr double next_to_nothing = 1e-3;
  if (perfect < time * next_to_nothing) {
    return "On a perfect network it would take no time: it does nothing but communicate.";
  }
  return fmt::format(
      "On a perfect network it would take {}, so no interconnect can make it more than {:.2f} times as fast.",
      time_text(perfect), time / perfect);
}

std::string change_text(const Sensitivity::End& end, Seconds base) {
  return fmt::format("{:+.0f}%", std::round(100 * (end.time_s / base - 1)) + 0.0); // the sum turns -0 into 0
}

std::string doubt_sentence(const std::vector<Sensitivity>& all, Seconds base) {
  if (all.front().swing < least_swing) {
    return fmt::format("No assumed value that was tried moves the time by {}.", percent(least_swing));
  }
  const Sensitivity& first = all.front();
  const Sensitivity::End& furthest = *std::ranges::max_element(
      first.ends, {}, [&](const Sensitivity::End& end) { return std::abs(end.time_s - base); });
  return fmt::format("Check {} first: it is assumed to be {}, and at {} the time would change by {}.", first.key,
                     first.value, furthest.value, change_text(furthest, base)) +
         (all.size() > 1 && all[1].swing >= least_swing ? fmt::format(" Then check {}.", all[1].key) : "");
}

std::string path_table(const Result& result) {
  std::vector<Row> rows;
  for (const TimeShare& part : result.critical_path) {
    if (const double share = part.time_s / result.time_s; share >= least_share_shown) {
      rows.push_back(
          {part.name, time_text(part.time_s), percent(share), std::string(std::lround(share * bar_columns), '#')});
    }
  }
  return rows.empty() ? "" : "\nCritical path\n" + table(rows, "<>><");
}

std::string upgrades_table(const std::string& heading, const std::vector<Upgrade>& upgrades) {
  std::vector<Row> rows;
  for (const Upgrade& upgrade : upgrades) {
    const Inputs& changes = upgrade.changes;
    const std::string others = changes.size() > 2 ? fmt::format(" and {} more", changes.size() - 1) : "";
    rows.push_back({fmt::format("{:.2f}x", upgrade.speedup), time_text(upgrade.time_s),
                    fmt::format("{} ({}{})", upgrade.description,
                                inputs_text(others.empty() ? changes : Inputs{changes.front()}), others)});
  }
  return rows.empty() ? "" : "\n" + heading + "\n" + table(rows, ">><");
}

std::string doubts_table(const Explanation& explanation) {
  std::vector<Row> rows;
  for (const Sensitivity& each : explanation.sensitivities) {
    std::vector<std::string> ends;
    ends.reserve(each.ends.size());
    for (const Sensitivity::End& end : each.ends) {
      ends.push_back(fmt::format("{} at {}", change_text(end, explanation.result.over_seeds.mean_s), end.value));
    }
    rows.push_back({each.key + " = " + each.value, fmt::format("{}; {}", fmt::join(ends, ", "), each.reason)});
  }
  return rows.empty() ? "" : "\nAssumed values, and the change in time if they are wrong\n" + table(rows, "<<");
}

} // namespace

std::vector<std::string> sentences_of(const Explanation& explanation) {
  const Seconds time = explanation.result.over_seeds.mean_s;
  if (explanation.result.time_s == 0) {
    return {"This job has nothing to do, so nothing limits it."};
  }
  std::vector<std::string> sentences = {limit_sentence(explanation.result), upgrade_sentence(explanation)};
  if (explanation.perfect_network_s) {
    sentences.push_back(perfect_sentence(*explanation.perfect_network_s, time));
  }
  if (!explanation.sensitivities.empty()) {
    sentences.push_back(doubt_sentence(explanation.sensitivities, time));
  }
  return sentences;
}

std::string as_text(const Explanation& explanation) {
  const Result& result = explanation.result;
  return wrapped("", fmt::format("{} on {}: {}", result.workload, result.platform, job_text(result))) +
         paragraphs(explanation.answer) + path_table(result) +
         upgrades_table("Upgrades, each simulated", explanation.upgrades) +
         upgrades_table("Two resources at once", explanation.combined_upgrades) + doubts_table(explanation) +
         paragraphs(explanation.notes);
}

} // namespace fabricast::study
