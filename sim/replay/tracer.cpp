#include "sim/replay/tracer.hpp"

#include <algorithm>

namespace fabricast {

Tracer::Tracer(Watcher& watcher, std::span<Lane> lanes, int lanes_per_rank, Ledgers& ledgers)
    : watcher(watcher),
      lanes_(lanes),
      lanes_per_rank_(lanes_per_rank),
      ledgers_(ledgers),
      trails_(ledgers, lanes.size()),
      cursors_(lanes.size()) {
  for (Lane& lane : lanes) {
    tell_until(lane, lane.clock, Phase::waiting);
    note_step(lane);
  }
}

void Tracer::worked(Lane& lane, Seconds start, Cause cause) {
  tell(lane, start, lane.clock, cause == Cause::packing ? Phase::packing : Phase::compute);
  note_step(lane);
}

void Tracer::queues(const Lane& lane, Seconds duration) {
  tell(lane, lane.clock, lane.clock + duration, Phase::waiting);
}

void Tracer::now_in(const Lane& lane, std::optional<CollectiveKind> collective) {
  tell_until(lane, lane.clock, Phase::network);
  cursor_of(lane).collective = collective;
}

void Tracer::absorb(Lane& lane, Inboxes::Collected collected, double jitter) {
  Arrival& last = collected.last;
  if (last.time <= lane.clock) {
    return lane.absorb(collected, jitter, ledgers_);
  }
  CauseTimes times = ledgers_.edit(last.ledger);
  last.enter_in(times);
  trails_.extend(last.ledger, lane.rank, last.time, times);

  const Seconds clock_before = lane.clock;
  const PhaseTimes before = lane.phases;
  lane.absorb(collected, jitter, ledgers_);
  if (lane.ledger != last.ledger) { // taking in the earlier arrivals hid the wait
    return;
  }
  const Seconds copying = lane.phases.copies - before.copies;
  const Seconds idle = lane.clock - clock_before - (lane.phases.network - before.network) - copying;
  if (const Seconds sent = last.time - last.under_way; idle > lane.clock * rounding_error) {
    tell(lane, sent - idle, sent, Phase::waiting);
  }
  tell(lane, last.time - copying, last.time, Phase::copies);
}

void Tracer::finish(const Outcome& outcome) {
  for (const Lane& lane : lanes_) {
    now_in(lane, std::nullopt);
    tell_until(lane, outcome.time, Phase::waiting);
  }
  Lane& last = *std::ranges::max_element(lanes_, {}, &Lane::clock);
  note_step(last);
  watcher.finish(outcome, trails_.behind(last.ledger));
}

void Tracer::tell_until(const Lane& lane, Seconds end, Phase phase) {
  Cursor& cursor = cursor_of(lane);
  if (end > cursor.told_until * (1 + rounding_error)) {
    const int index = lanes_per_rank_ == 1 ? 0 : static_cast<int>(&lane - lanes_.data()) % lanes_per_rank_;
    watcher.span({lane.rank, index, std::exchange(cursor.told_until, end), end, phase, cursor.collective});
  }
}

void Tracer::tell(const Lane& lane, Seconds start, Seconds end, Phase phase) {
  if (end > start) {
    tell_until(lane, start, Phase::network);
    tell_until(lane, end, phase);
  }
}

void Tracer::note_step(Lane& lane) {
  const CauseTimes& times = ledgers_.edit(lane.ledger);
  trails_.extend(lane.ledger, lane.rank, lane.clock, times);
}

} // namespace fabricast
