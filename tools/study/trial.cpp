#include "tools/study/trial.hpp"

#include <algorithm>

#include "platforms/description/description.hpp"
#include "sim/errors.hpp"
#include "tools/run.hpp"
#include "tools/trace_replay.hpp"

namespace fabricast::study {
namespace {

/// A platform that shows each job that it places to a callback.
class WatchedPlatform final : public Platform {
public:
  WatchedPlatform(const Platform& inner, Alteration placed) : inner_(inner), placed_(std::move(placed)) {}

  PlacedJob place(const Options& options, const RankWish& wish) const override {
    PlacedJob job = inner_.place(options, wish);
    placed_(*job.allocation);
    return job;
  }

  PlatformSummary summary(const Options& options) const override { return inner_.summary(options); }
  RouteSummary route(const Options& options, const std::string& from, const std::string& to) const override {
    return inner_.route(options, from, to);
  }
  SimgridExport to_simgrid(const Options& options) const override { return inner_.to_simgrid(options); }
  std::string drawing(const Options& options) const override { return inner_.drawing(options); }

private:
  const Platform& inner_;
  Alteration placed_;
};

/// A worker reads each machine once, however many trials it runs on it.
std::unique_ptr<Platform> open_again(const Job& job) {
  const std::string name = job.options.text(platform_parameter()).value_or("");
  if (is_simgrid_file(name)) {
    return open_platform(job);
  }
  static std::map<std::string, Description> machines;
  if (!machines.contains(name)) {
    machines.emplace(name, read_description(name));
  }
  Description machine = machines.at(name);
  machine.assign(parse_settings(job.settings));
  return open_machine(std::move(machine));
}

} // namespace

const Workload& workload_of(const Trial& trial) {
  return trial.trace.empty() ? find_workload(trial.job.workload) : trace_workload();
}

Trial with_inputs(Trial trial, const Inputs& inputs) {
  Job& job = trial.job;
  for (const Input& input : inputs) {
    const auto& [name, value] = input;
    if (name == "workload" || name == "trace") {
      if (!value.empty()) {
        job.workload = name == "workload" ? find_workload(value).name : "";
        trial.trace = name == "trace" ? value : "";
      }
    } else if (is_setting(name)) {
      std::erase_if(job.settings, [&](const std::string& old) { return same_name(split_input(old).name, input.name); });
      if (!value.empty()) {
        job.settings.push_back(fmt::format("{}={}", name, value));
      }
    } else if (value.empty()) {
      job.options.values.erase(name);
    } else {
      job.options.values[name] = value;
    }
  }
  return trial;
}

Inputs inputs_of(const Trial& trial) {
  Inputs inputs = {trial.trace.empty() ? Input{"workload", trial.job.workload} : Input{"trace", trial.trace}};
  for (const auto& [name, value] : trial.job.options.values) {
    inputs.push_back({name, value});
  }
  std::ranges::transform(trial.job.settings, std::back_inserter(inputs), split_input);
  return inputs;
}

void check_trial(const Trial& trial) {
  if (trial.trace.empty()) {
    check_single_job(trial.job);
  } else {
    check_job_options(trial.job.options, trace_workload().parameters);
  }
}

Finding attempt(const Trial& trial, const Alteration& alter, const ReplayObservers& observers) {
  check_trial(trial);
  Finding finding;
  const std::unique_ptr<Platform> opened = open_again(trial.job);
  const WatchedPlatform platform(*opened, [&](Allocation& allocation) {
    finding.hardware = hardware_of(allocation);
    finding.assumed = allocation.assumptions;
    if (alter) {
      alter(allocation);
    }
  });
  if (trial.trace.empty()) {
    finding.result = predict(trial.job, platform, observers);
  } else {
    Replay replay = predict_trace(trial.trace, trial.job, platform, false, observers);
    finding.result = std::move(replay.result);
    finding.unsupported = std::move(replay.trace.unsupported);
  }
  for (const LeanedOn& value : finding.result->assumptions) { // the library's are only there
    if (std::ranges::count(finding.assumed, value.key, &Assumption::key) == 0) {
      finding.assumed.push_back({value.key, value.value, value.reason});
    }
  }
  return finding;
}

Finding finding_of(const Reply& reply) {
  try {
    return decode_finding(reply.answer());
  } catch (const InputError& error) {
    return {.error = error.what()};
  } catch (const std::runtime_error& error) {
    return {.error = error.what(), .may_pass_later = true};
  }
}

} // namespace fabricast::study
