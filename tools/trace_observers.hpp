#pragma once

#include "tools/trace_replay.hpp"
#include "workloads/traces/recording.hpp"

// Each must outlive the replay whose observers it joins.

namespace fabricast {

/// Sums the predicted time of each kind of call.
class ActivityClock {
public:
  explicit ActivityClock(Rank ranks);

  void watch(ReplayObservers& observers);
  /// Sets those times beside the recorded ones.
  void report(const traces::Recording& recording, TraceReport& report) const;

private:
  struct Lap {
    std::int32_t label;
    Seconds start;
  };

  std::vector<Lap> laps_;       // by rank
  std::vector<Seconds> totals_; // by Activity
};

/// Counts the messages between different ranks, by pair and by size.
class TrafficCounter {
public:
  void watch(ReplayObservers& observers);
  void report(TraceReport& report) const;

private:
  struct Tally {
    std::int64_t messages = 0;
    Bytes bytes = 0;
  };

  std::map<std::pair<Rank, Rank>, Tally> pairs_;
  std::map<Bytes, Tally> sizes_;
};

} // namespace fabricast
