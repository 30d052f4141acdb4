#include "tools/run.hpp"

#include <algorithm>

#include "tools/format/json.hpp"
#include "tools/loop.hpp"
#include "tools/worker.hpp"
#include "workloads/grid.hpp"

namespace fabricast {
namespace {

RankWish wish_of(const Workload& workload, const Options& options) {
  RankWish wish{.lone_ranks = workload.lone_ranks};
  if (const auto grid = workload.grid != nullptr ? read_grid(options, *workload.grid) : std::nullopt) {
    wish.ranks = grid->ranks();
    wish.fixed_by = "--" + workload.grid->name + " " + grid->text();
  }
  return wish;
}

Resources resources_of(const Allocation& allocation) {
  Resources resources{allocation.ranks(), allocation.device};
  for (const Seat& seat : allocation.seats) {
    resources.memory_bytes = std::min(resources.memory_bytes, allocation.processors[seat.processor].memory_bytes);
  }
  return resources;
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
  for (std::size_t cause = 0; cause < cause_names.size(); ++cause) {
    causes.push_back({std::string(cause_names[cause]), path.seconds[cause]});
  }
  std::ranges::stable_sort(causes, std::greater(), &TimeShare::time_s);
  return causes;
}

/// A platform value that describes one kind of kernel is named after it, as `gpu.gemm-efficiency` is.
bool describes_other_kernel(const Assumption& assumption, const Workload& workload) {
  const auto describes_unused = [&](std::string_view name, KernelKind kind) {
    return assumption.key.find(name) != std::string::npos && std::ranges::count(workload.kernels, kind) == 0;
  };
  return describes_unused(".gemm-", KernelKind::gemm) || describes_unused(".fft-", KernelKind::fft);
}

std::vector<LeanedOn> ranked_assumptions(std::vector<Assumption> all, const Outcome& outcome,
                                         const Workload& workload) {
  all.insert(all.end(), outcome.assumptions.begin(), outcome.assumptions.end());
  std::vector<LeanedOn> leaned_on;
  for (const Assumption& assumption : all) {
    Seconds filled = 0;
    for (const Cause cause : assumption.bears_on) {
      filled += outcome.critical_path[cause];
    }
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

Result predict(const Job& job, const Platform& platform, const ReplayObservers& observers) {
  const Workload& workload = find_workload(job.workload);
  const PlacedJob placed = platform.place(job.options, wish_of(workload, job.options));
  Allocation& allocation = *placed.allocation;
  const std::unique_ptr<Plan> plan = workload.plan(job.options, resources_of(allocation));
  const std::optional<Loop> loop = plan->loop();
  if (loop && loop->starts_together) {
    allocation.noise.skew = 0;
  }
  const Outcome outcome = loop ? replay_loop(*plan, *loop, allocation, job.options, observers)
                               : replay(*plan, allocation, job.options, observers);
  Result result{.workload = workload.name,
                .platform = placed.placement.platform,
                .classes = placed.placement.classes,
                .device = allocation.device == Device::gpu ? "gpu" : "cpu",
                .library = library_name(job.options, allocation.device),
                .placement = placed.placement.policy,
                .ranks = allocation.ranks(),
                .nodes = allocation.nodes,
                .ranks_per_node = placed.placement.ranks_per_node,
                .threads = placed.placement.threads,
                .jitter = allocation.noise.jitter,
                .skew_s = allocation.noise.skew,
                .options = all_options(job, *plan),
                .settings = job.settings,
                .figures = plan->figures(outcome),
                .assumptions = ranked_assumptions(allocation.assumptions, outcome, workload)};
  add_outcome(outcome, result);
  return result;
}

Result run(const Job& job, const ReplayObservers& observers) {
  Parameters known = find_workload(job.workload).parameters;
  known.insert(known.end(), job_parameters().begin(), job_parameters().end());
  check_options(job.options, known);
  return result_from_json(in_worker([&] { return as_json(predict(job, *open_platform(job), observers)); }));
}

} // namespace fabricast
