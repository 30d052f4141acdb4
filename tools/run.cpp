#include "tools/run.hpp"

#include <algorithm>

#include "sim/errors.hpp"
#include "tools/calibration/interval.hpp"
#include "tools/format/json.hpp"
#include "tools/loop.hpp"
#include "tools/seeds.hpp"
#include "tools/worker.hpp"
#include "workloads/forecast.hpp"
#include "workloads/grid.hpp"

namespace fabricast {
namespace {

Outcome simulate(const Plan& plan, Allocation& allocation, const Options& options, const ReplayObservers& observers) {
  if (const std::optional<Loop> loop = plan.loop()) {
    allocation.noise.skew = loop->starts_together ? 0 : allocation.noise.skew;
    return replay_loop(plan, *loop, allocation, options, observers);
  }
  if (const std::optional<Samples> samples = plan.samples()) {
    return replay_samples(*samples, allocation, options, observers);
  }
  return replay(plan, allocation, options, observers);
}

std::map<std::string, std::string> all_options(const Job& job, const Plan& plan) {
  std::map<std::string, std::string> options = plan.chosen().values;
  for (const Parameter* parameter : job_parameters()) {
    if (const std::optional<std::string> text = job.options.text(*parameter)) {
      options[parameter->name] = *text;
    }
  }
  return options;
}

std::vector<TimeShare> ranked_causes(const CauseTimes& path) {
  std::vector<TimeShare> causes;
  causes.reserve(cause_names.size());
  for (std::size_t cause = 0; cause < cause_names.size(); ++cause) {
    causes.push_back({std::string(cause_names[cause]), path.seconds[cause]});
  }
  std::ranges::stable_sort(causes, std::greater(), &TimeShare::time_s);
  return causes;
}

/// A platform value that describes one kind of kernel is named after it, as `gpu.gemm-efficiency` is. The name of a
/// class may stand in front, and says nothing.
bool describes_other_kernel(const Assumption& assumption, const Workload& workload) {
  const std::string_view name = std::string_view(assumption.key).substr(assumption.key.rfind('.') + 1);
  const auto is_unused = [&](KernelKind kind) { return std::ranges::count(workload.kernels, kind) == 0; };
  return ((name.starts_with("gemm-") || name.ends_with("-tensor")) && is_unused(KernelKind::gemm)) ||
         (name.starts_with("fft-") && is_unused(KernelKind::fft));
}

/// The part of its causes' time that a value can move.
double reach_of(const Assumption& assumption, const Allocation& allocation, const Outcome& outcome) {
  if (assumption.key.ends_with("nic.message-rate") && outcome.messages > 0) {
    const double cost_bytes = allocation.endpoint_of(0).message_cost_bytes;
    return cost_bytes / (cost_bytes + static_cast<double>(outcome.bytes) / outcome.messages);
  }
  return assumption.key == "noise.jitter" ? allocation.noise.jitter : 1;
}

std::vector<LeanedOn> ranked_assumptions(const Allocation& allocation, const Outcome& outcome,
                                         const Workload& workload) {
  std::vector<Assumption> all = allocation.assumptions;
  all.insert(all.end(), outcome.assumptions.begin(), outcome.assumptions.end());
  std::vector<LeanedOn> leaned_on;
  for (const Assumption& assumption : all) {
    Seconds filled = 0;
    for (const Cause cause : assumption.bears_on) {
      filled += outcome.critical_path[cause];
    }
    filled *= reach_of(assumption, allocation, outcome);
    if (filled > 0 && !describes_other_kernel(assumption, workload)) {
      leaned_on.push_back({assumption.key, assumption.value, assumption.reason, filled / outcome.time});
    }
  }
  std::ranges::stable_sort(leaned_on, std::greater(), &LeanedOn::share);
  return leaned_on;
}

void add_outcome(const Outcome& outcome, Result& result) {
  result.time_s = outcome.time;
  result.messages = outcome.messages;
  result.bytes = outcome.bytes;
  for (const auto& [name, phase] : phase_members) {
    result.phases.push_back({std::string(name), outcome.phases.*phase});
  }
  result.critical_path = ranked_causes(outcome.critical_path);
  result.bottleneck = outcome.time > 0 ? result.critical_path.front().name : "none";
  for (const LinkLoad& link : outcome.links) {
    result.links.push_back({link.name, std::string(name_of(link.kind)), link.bytes, link.bandwidth, link.utilisation});
  }
  result.algorithms = outcome.algorithms;
}

} // namespace

Resources resources_of(const Allocation& allocation) {
  Resources resources{allocation.ranks(), allocation.device};
  for (const Seat& seat : allocation.seats) {
    if (const Processor& processor = allocation.processors[seat.processor];
        processor.memory_bytes < resources.memory_bytes) {
      resources.memory_bytes = processor.memory_bytes;
      resources.processor = &processor;
    }
  }
  const EndpointId first = allocation.seats.front().endpoint;
  resources.has_nvlink = std::ranges::all_of(allocation.seats, [&](const Seat& seat) {
    return allocation.endpoints[seat.endpoint].node != allocation.endpoints[first].node ||
           allocation.path_class(first, seat.endpoint) <= PathClass::nvlink;
  });
  return resources;
}

RankWish wish_of(const Workload& workload, const Options& options) {
  RankWish wish{.lone_ranks = workload.lone_ranks};
  if (const auto grid = workload.grid != nullptr ? read_grid(options, *workload.grid) : std::nullopt) {
    wish.ranks = grid->ranks();
    wish.fixed_by = "--" + workload.grid->name + " " + grid->text();
  }
  return wish;
}

void check_job(const Job& job) {
  check_job_options(job.options, find_workload(job.workload).parameters);
}

void check_single_job(const Job& job) {
  if (is_series(job)) {
    throw InputError("this needs a single run: give one size, and no --input");
  }
  check_job(job);
}

Result predict(const Job& job, const Platform& platform, const ReplayObservers& observers) {
  const Workload& workload = find_workload(job.workload);
  return over_seeds(job, observers, [&](const Job& seeded, const ReplayObservers& of_seed) {
    const auto plan_on = [&](const Allocation& seats) { return workload.plan(seeded.options, resources_of(seats)); };
    RankWish wish = wish_of(workload, seeded.options);
    wish.vet = [&](const Allocation& seats) { check_forecast(*plan_on(seats), seats, seeded.options); };
    const PlacedJob placed = platform.place(seeded.options, wish);
    return predict(seeded, workload, *plan_on(*placed.allocation), placed, of_seed);
  });
}

Options prepare_library(Options options, const Plan& plan, Allocation& allocation) {
  if (plan.stages_on_host()) {
    options.values.try_emplace("library", library_name({}, Device::cpu));
    allocation.library_settings["mpi.gpu-aware"] = "no";
  }
  return options;
}

Result predict(const Job& job, const Workload& workload, const Plan& plan, const PlacedJob& placed,
               const ReplayObservers& observers) {
  Allocation& allocation = *placed.allocation;
  const Options options = prepare_library(job.options, plan, allocation);
  check_forecast(plan, allocation, options);
  const Outcome outcome = simulate(plan, allocation, options, observers);
  Result result{.workload = workload.name,
                .platform = placed.placement.platform,
                .classes = placed.placement.classes,
                .device = allocation.device == Device::gpu ? "gpu" : "cpu",
                .library = library_name(options, allocation.device),
                .placement = placed.placement.policy,
                .ranks = allocation.ranks(),
                .nodes = allocation.nodes,
                .ranks_per_node = placed.placement.ranks_per_node,
                .threads = placed.placement.threads,
                .jitter = allocation.noise.jitter,
                .skew_s = allocation.noise.skew,
                .options = all_options(job, plan),
                .settings = job.settings,
                .time_covers = plan.time_label().value_or(workload.time_label),
                .figures = plan.figures(outcome),
                .assumptions = ranked_assumptions(allocation, outcome, workload)};
  add_outcome(outcome, result);
  if (placed.fit) {
    result.interval = fitted_interval(*placed.fit, result);
  }
  return result;
}

Result run(const Job& job, const ReplayObservers& observers) {
  check_single_job(job);
  return result_from_json(in_worker([&] { return as_json(predict(job, *open_platform(job), observers)); }));
}

} // namespace fabricast
