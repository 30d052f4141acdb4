#include "tools/calibration/simulator.hpp"

#include <algorithm>
#include <cstdlib>

#include "platforms/options.hpp"
#include "sim/errors.hpp"
#include "tools/format/document.hpp"
#include "tools/run.hpp"
#include "tools/trace_replay.hpp"
#include "tools/worker.hpp"

namespace fabricast::calibration {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Simulated, refusal, time_s, cost, low_s, high_s, is_fitted, platform,
                                                workload, device, library, classes, nodes, is_collective,
                                                largest_message, shares, assumed_shares, limiting_links)

namespace {

constexpr double worker_cost = 100'000; // enough to repay starting one
constexpr std::size_t links_kept = 16;

std::string platform_of(const Job& job) {
  return job.options.text(platform_parameter()).value_or("");
}

/// It only decides how many trials share a worker.
double expected_cost(const Trial& trial) {
  if (trial.cost > 0) {
    return trial.cost;
  }
  const auto& values = trial.measurement->job.options.values;
  const auto count = [&](const Parameter& parameter, double otherwise) {
    return values.contains(parameter.name) ? std::strtod(values.at(parameter.name).c_str(), nullptr) : otherwise;
  };
  const double ranks = count(option().ranks, count(option().nodes, 1) * count(option().ranks_per_node, 8));
  return set_up_cost + (values.contains("bytes") ? 10 : 1000) * ranks * ranks;
}

/// A worker can load only one SimGrid file, so its trials all name one platform.
std::vector<std::span<const Trial>> batches_of(std::span<const Trial> trials) {
  std::vector<std::span<const Trial>> batches;
  double cost = 0;
  for (const Trial& trial : trials) {
    cost += expected_cost(trial);
    if (batches.empty() || cost > worker_cost ||
        platform_of(trial.measurement->job) != platform_of(batches.back().front().measurement->job)) {
      batches.emplace_back(&trial, 0);
      cost = expected_cost(trial);
    }
    batches.back() = {batches.back().data(), batches.back().size() + 1};
  }
  return batches;
}

bool shares_platform(const Trial& one, const Trial& other) {
  return one.measurement->job.settings == other.measurement->job.settings &&
         std::ranges::equal(one.changes, other.changes, [](const Assignment& left, const Assignment& right) {
           return left.key == right.key && left.scope == right.scope && left.value.text == right.value.text;
         });
}

std::unique_ptr<Platform> open_for(const Trial& trial, const Description* machine) {
  if (machine == nullptr) {
    return open_platform(trial.measurement->job);
  }
  Description changed = *machine;
  changed.assign(trial.changes);
  changed.assign(parse_settings(trial.measurement->job.settings));
  return open_machine(std::move(changed));
}

Result predict_measurement(const Measurement& measurement, const Platform& platform, const ReplayObservers& observers) {
  if (measurement.trace.empty()) {
    check_single_job(measurement.job);
    return predict(measurement.job, platform, observers);
  }
  check_job_options(measurement.job.options, trace_workload().parameters);
  return predict_trace(measurement.trace, measurement.job, platform, false, observers).result;
}

/// With several seeds, their mean.
Seconds time_of(const std::string& field, const Result& result) {
  if (field != "time_s" && !result.figures.contains(field)) {
    throw InputError("{} gives no {}; measure its time_s", result.workload, field);
  }
  if (result.time_s <= 0) {
    throw InputError("this job has nothing to do, so it takes no time; give it more ranks");
  }
  return result.over_seeds.mean_s * (field == "time_s" ? 1 : result.figures.at(field) / result.time_s);
}

void add_detail(const Result& result, Simulated& simulated) {
  const Interval range = result.interval ? *result.interval : data_sheet_interval(result);
  simulated.low_s = simulated.time_s * range.low_s / result.time_s;
  simulated.high_s = simulated.time_s * range.high_s / result.time_s;
  simulated.is_fitted = result.interval.has_value();
  simulated.platform = result.platform;
  simulated.workload = result.workload;
  simulated.device = result.device;
  simulated.library = result.library;
  simulated.classes = result.classes;
  simulated.nodes = result.nodes;
  simulated.is_collective = !result.algorithms.empty() && result.figures.contains("iterations");
  simulated.shares = cause_shares(result);
  for (const LeanedOn& value : result.assumptions) {
    simulated.assumed_shares[value.key] = value.share;
  }
  for (const BusyLink& link : result.links) {
    if (link.kind == result.bottleneck) {
      simulated.limiting_links.push_back(link.name);
    }
  }
}

Json simulate(const Trial& trial, const Platform& platform) {
  Simulated simulated{.cost = set_up_cost};
  const ReplayObservers observers{.busiest_links = trial.wants_detail ? links_kept : 0,
                                  .message = [&](Rank, Rank, Bytes bytes, int) {
                                    ++simulated.cost;
                                    simulated.largest_message = std::max(simulated.largest_message, bytes);
                                  }};
  const Result result = predict_measurement(*trial.measurement, platform, observers);
  simulated.time_s = time_of(trial.measurement->field, result);
  if (!trial.wants_detail) {
    return {{"time_s", simulated.time_s}, {"cost", simulated.cost}};
  }
  add_detail(result, simulated);
  return simulated;
}

} // namespace

Description* Simulator::machine_of(const Job& job) {
  const std::string name = platform_of(job);
  if (is_simgrid_file(name)) {
    return nullptr;
  }
  if (!machines_.contains(name)) {
    machines_[name] = read_description(name);
  }
  return &machines_.at(name);
}

std::string Simulator::serve(std::span<const Trial> trials) {
  Json answers = Json::array();
  std::unique_ptr<Platform> platform;
  const Trial* opened_for = nullptr;
  for (const Trial& trial : trials) {
    try {
      if (opened_for == nullptr || !shares_platform(*opened_for, trial)) {
        platform = open_for(trial, machine_of(trial.measurement->job));
        opened_for = &trial;
      }
      answers.push_back(simulate(trial, *platform));
    } catch (const InputError& error) {
      answers.push_back({{"refusal", error.what()}});
      break; // a replay that was cut short may have left flows in the engine
    }
  }
  return answers.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::vector<Simulated> Simulator::run(std::span<const Trial> trials, std::string_view stage) {
  for (const Trial& trial : trials) {
    machine_of(trial.measurement->job);
  }
  std::vector<Simulated> all(trials.size());
  std::size_t done = 0;
  progress_(stage, done, trials.size());
  std::vector<std::span<const Trial>> waiting = batches_of(trials);
  while (!waiting.empty()) {
    std::vector<std::span<const Trial>> batches = std::exchange(waiting, {});
    std::ranges::stable_sort(batches, std::greater(), [](auto batch) { return expected_cost(batch.front()); });
    const auto finished = [&](std::size_t index, const Reply& reply) {
      const std::span<const Trial> batch = batches[index];
      const auto answers = Json::parse(reply.answer()).get<std::vector<Simulated>>();
      std::ranges::copy(answers, all.begin() + (batch.data() - trials.data()));
      if (answers.size() < batch.size()) {
        waiting.push_back(batch.subspan(answers.size()));
      }
      progress_(stage, done += answers.size(), trials.size());
    };
    in_workers(
        batches.size(), [&](std::size_t index) { return serve(batches[index]); }, finished);
  }
  simulations_ += trials.size();
  return all;
}

} // namespace fabricast::calibration
