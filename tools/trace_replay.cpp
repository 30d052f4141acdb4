#include "tools/trace_replay.hpp"

#include <cmath>
#include <filesystem>

#include "platforms/input.hpp"
#include "platforms/options.hpp"
#include "tools/format/json.hpp"
#include "tools/run.hpp"
#include "tools/seeds.hpp"
#include "tools/trace_observers.hpp"
#include "tools/worker.hpp"
#include "workloads/traces/playback.hpp"

namespace fabricast {
namespace {

const Parameter region_option{"region",
                              "The part to replay: a phase (MPI_Pcontrol's level, or an OTF2 region), or a window of "
                              "recorded time such as 2s..5s",
                              "all"};
const Parameter compute_scale_option{"compute-scale",
                                     "Multiplies measured compute time: 0.5 for a machine that is twice as fast",
                                     "1",
                                     Dimension::number,
                                     0,
                                     1e3};
const Parameter recorded_on_option{"recorded-on",
                                   "The machine that ran the trace, as PLATFORM or PLATFORM:CLASS; measured compute is "
                                   "scaled by its peak rate over the target's"};

std::vector<std::int32_t> recorded_nodes(const traces::Recording& recording) {
  std::map<std::string, std::int32_t> numbers;
  std::vector<std::int32_t> nodes;
  for (const traces::RecordedRank& rank : recording.ranks) {
    if (rank.host.empty()) {
      return {};
    }
    nodes.push_back(numbers.try_emplace(rank.host, numbers.size()).first->second);
  }
  return nodes;
}

PlacedJob place(const traces::Trace& trace, const Workload& workload, Options options, const Platform& platform) {
  if (trace.header.buffers && !options.has(option().gpus)) {
    options.values.try_emplace(option().device.name, as_option(option().device, *trace.header.buffers).second);
  }
  // `run` gives each rank of such a workload a node of its own, unless an option sizes the job.
  if (workload.lone_ranks == trace.ranks()) {
    if (PlacedJob placed = platform.place(options, {.lone_ranks = workload.lone_ranks});
        placed.allocation->ranks() == trace.ranks()) {
      return placed;
    }
  }
  return platform.place(options, {trace.ranks(), "the trace", {}, recorded_nodes(trace.parts.back())});
}

FlopsPerSecond peak_of(const Allocation& allocation) {
  return allocation.processor_of(0).vector_peak[static_cast<std::size_t>(Precision::fp64)];
}

double compute_scale(const Options& options, const PlacedJob& target) {
  const double scale = options.number(compute_scale_option).value_or(1);
  const std::optional<std::string> machine = options.text(recorded_on_option);
  if (!machine) {
    return scale;
  }
  return located("--recorded-on", [&] {
    const std::size_t colon = machine->rfind(':');
    Options there{{{option().platform.name, machine->substr(0, colon)},
                   {option().threads.name, std::to_string(target.placement.threads)},
                   as_option(option().device, target.allocation->device)}};
    if (colon != std::string::npos) {
      there.values[option().node_class.name] = machine->substr(colon + 1);
    }
    if (same_name(std::filesystem::path(machine->substr(0, colon)).extension().string(), ".xml")) {
      throw InputError("it takes a built-in machine or a .toml file; for a SimGrid platform use --compute-scale");
    }
    return scale * peak_of(*open_platform(there, {})->place(there, {1}).allocation) / peak_of(*target.allocation);
  });
}

/// The plan that the trace was written from, for its figures. The trace's sizes are given, so memory is no limit.
std::shared_ptr<const Plan> origin_of(const traces::Trace& trace, const Workload& workload,
                                      const Allocation& allocation) {
  if (!workload.plan) {
    return nullptr;
  }
  check_options(trace.header.options, workload.parameters);
  Resources resources = resources_of(allocation);
  resources.device = trace.header.buffers.value_or(resources.device);
  resources.memory_bytes = unlimited;
  return workload.plan(trace.header.options, resources);
}

/// A rate over no time, or an extension of samples that shrink, comes only from a header that does not fit its ranks.
void check_figures(const Result& result, const std::string& path) {
  const bool are_sound =
      std::ranges::all_of(result.figures, [](const auto& figure) { return std::isfinite(figure.second); }) &&
      std::ranges::all_of(result.phases, [](const TimeShare& phase) { return std::isfinite(phase.time_s); }) &&
      std::ranges::all_of(result.links, [](const BusyLink& link) { return std::isfinite(link.utilisation); });
  if (!are_sound || result.time_s < 0) {
    throw InputError("{}: the ranks do not do what the header's 'workload' and 'sampled' say; remove those lines",
                     path);
  }
}

Replay predict_once(const std::string& path, const traces::Trace& trace, const Job& job, const Platform& platform,
                    bool with_summary, ReplayObservers observers) {
  const Workload& workload = trace.header.workload.empty() ? trace_workload() : find_workload(trace.header.workload);
  const PlacedJob placed = place(trace, workload, job.options, platform);
  Replay replay{.trace = {path, trace.format, compute_scale(job.options, placed)}};
  const std::unique_ptr<Plan> plan = traces::play(
      trace, replay.trace.compute_scale, located(path, [&] { return origin_of(trace, workload, *placed.allocation); }));
  ActivityClock activities(trace.ranks());
  TrafficCounter traffic;
  activities.watch(observers);
  if (with_summary) {
    traffic.watch(observers);
  }
  replay.result = predict(job, workload, *plan, placed, observers);
  check_figures(replay.result, path);
  for (const Parameter* parameter : workload.plan ? Parameters{} : workload.parameters) {
    if (const std::optional<std::string> text = job.options.text(*parameter)) {
      replay.result.options[parameter->name] = *text;
    }
  }
  if (!trace.header.loop && !trace.header.samples_reach) { // their times are not those of one pass
    activities.report(trace.parts.back(), replay.trace);
  }
  replay.trace.unsupported = trace.parts.back().unsupported;
  traffic.report(replay.trace);
  return replay;
}

} // namespace

const Workload& trace_workload() {
  static const Workload workload{.name = "trace",
                                 .time_label = "the replayed run",
                                 .parameters = {&region_option, &compute_scale_option, &recorded_on_option}};
  return workload;
}

const Workload& workload_of(const Result& result) {
  return result.workload == trace_workload().name ? trace_workload() : find_workload(result.workload);
}

Replay predict_trace(const std::string& path, const Job& job, const Platform& platform, bool with_summary,
                     const ReplayObservers& observers) {
  const traces::Region region =
      located("--region", [&] { return traces::parse_region(job.options.text(region_option).value_or("")); });
  const traces::Trace trace = traces::read_trace(path, region);
  std::optional<TraceReport> report; // of the job's own seed, which comes first
  Result result = over_seeds(job, observers, [&](const Job& seeded, const ReplayObservers& of_seed) {
    Replay replay = predict_once(path, trace, seeded, platform, with_summary && !report, of_seed);
    if (!report) {
      report = std::move(replay.trace);
    }
    return replay.result;
  });
  return {std::move(result), std::move(*report)};
}

Replay replay_trace(const std::string& path, const Job& job, bool with_summary, const ReplayObservers& observers) {
  check_job_options(job.options, trace_workload().parameters);
  return replay_from_json(
      in_worker([&] { return as_json(predict_trace(path, job, *open_platform(job), with_summary, observers)); }));
}

} // namespace fabricast
