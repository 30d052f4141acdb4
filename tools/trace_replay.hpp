#pragma once

#include "sim/replay.hpp"
#include "tools/result.hpp"

namespace fabricast {

/// The time that the average rank spends in one kind of call.
struct ActivityTime {
  std::string name;
  Seconds predicted_s = 0;
  Seconds recorded_s = 0;
};

struct PairTraffic {
  Rank from = 0, to = 0;
  std::int64_t messages = 0;
  Bytes bytes = 0;
};

/// The messages above the previous power of two, and up to this one.
struct SizeClass {
  Bytes up_to_bytes = 0;
  std::int64_t messages = 0;
  Bytes bytes = 0;
};

/// The members are named as in its JSON, which docs/traces.md describes.
struct TraceReport {
  std::string file, format;
  double compute_scale = 1;
  bool has_times = false;
  Seconds recorded_time_s = 0; // of the slowest rank
  std::vector<ActivityTime> activities;
  std::map<std::string, std::int64_t> unsupported; // calls, by name
  std::vector<PairTraffic> matrix;                 // only in a summary, as are the sizes
  std::vector<SizeClass> sizes;
};

struct Replay {
  Result result;
  TraceReport trace;
};

/// Describes a trace that comes from no workload of ours. Its parameters are the options of `replay`.
const Workload& trace_workload();
const Workload& workload_of(const Result& result);

/// Predicts a trace in a worker process of its own. The job names no workload. Throws InputError.
Replay replay_trace(const std::string& path, const Job& job, bool with_summary = false,
                    const ReplayObservers& observers = {});

/// The same on a platform that is already open, for a worker that serves many jobs.
Replay predict_trace(const std::string& path, const Job& job, const Platform& platform, bool with_summary = false,
                     const ReplayObservers& observers = {});

} // namespace fabricast
