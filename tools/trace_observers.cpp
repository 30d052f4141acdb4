#include "tools/trace_observers.hpp"

#include <bit>

#include "workloads/traces/playback.hpp"

namespace fabricast {

ActivityClock::ActivityClock(Rank ranks) : laps_(ranks, {traces::last_lap, 0}), totals_(traces::activity_count()) {}

void ActivityClock::watch(ReplayObservers& observers) {
  observers.lap = [this](Rank rank, std::int32_t label, Seconds clock) {
    if (const Lap ended = std::exchange(laps_[rank], {label, clock}); ended.label != traces::last_lap) {
      totals_[ended.label] += clock - ended.start;
    }
  };
}

void ActivityClock::report(const traces::Recording& recording, TraceReport& report) const {
  std::vector<Seconds> recorded(totals_.size());
  report.has_times = recording.has_times;
  for (Rank rank = 0; rank < std::ssize(laps_) && recording.has_times; ++rank) {
    Seconds whole = 0;
    for (traces::Records records = recording.records(rank, 0); const traces::Record* record = records.next();) {
      recorded[static_cast<std::size_t>(record->activity)] += record->took_s;
      whole += record->took_s;
    }
    report.recorded_time_s = std::max(report.recorded_time_s, whole);
  }
  for (std::size_t index = 0; index < totals_.size(); ++index) {
    if (totals_[index] > 0 || recorded[index] > 0) {
      report.activities.push_back({std::string(name_of(static_cast<traces::Activity>(index))),
                                   totals_[index] / laps_.size(), recorded[index] / laps_.size()});
    }
  }
}

void TrafficCounter::watch(ReplayObservers& observers) {
  observers.message = [this](Rank from, Rank to, Bytes bytes, int count) {
    if (from == to) {
      return;
    }
    const Bytes size_class = bytes == 0 ? 0 : static_cast<Bytes>(std::bit_ceil(static_cast<std::uint64_t>(bytes)));
    for (Tally* tally : {&pairs_[{from, to}], &sizes_[size_class]}) {
      tally->messages += count;
      tally->bytes += bytes * count;
    }
  };
}

void TrafficCounter::report(TraceReport& report) const {
  for (const auto& [pair, tally] : pairs_) {
    report.matrix.push_back({pair.first, pair.second, tally.messages, tally.bytes});
  }
  for (const auto& [up_to_bytes, tally] : sizes_) {
    report.sizes.push_back({up_to_bytes, tally.messages, tally.bytes});
  }
}

} // namespace fabricast
