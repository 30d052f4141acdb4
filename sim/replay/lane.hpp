#pragma once

#include "sim/collectives/step.hpp"
#include "sim/dice.hpp"
#include "sim/outcome.hpp"
#include "sim/replay/inboxes.hpp"

namespace fabricast {

/// A sequence of operations with a clock of its own, which runs ahead of the network's until it must wait. It keeps
/// account of where its time went.
struct alignas(cache_line_bytes) Lane {
  Seconds clock = 0;
  Dice dice; // its own, so that noise does not depend on the order of events, or on the solver
  LedgerId ledger = none;
  Rank rank = 0;
  InboxId awaited = none;
  std::int32_t posts_left = 0;                // before it lets the network catch up
  Rank last_peer = none;                      // of its last send or receive
  Steps steps;                                // of the collective that it is in, if any
  const Communicator* communicator = nullptr; // of that collective
  Stream<Operation> operations;               // none once it has ended
  Seconds network_streak = 0;                 // how long, up to `clock`, it has done nothing but communicate
  Seconds sending_since = unlimited;          // the start of the streak that led to the first send of a collective
  Seconds waited_until = 0;                   // the end of its last wait
  PhaseTimes phases;

  /// A factor for the next piece of CPU time.
  double noise(double jitter) { return 1 + jitter * (2 * dice.uniform() - 1); }

  void spend_overhead(Seconds time) {
    clock += time;
    phases.network += time;
    network_streak += time;
  }

  void spend_latency(Seconds time, Ledgers& ledgers) {
    spend_overhead(time);
    ledgers.edit(ledger)[Cause::latency] += time;
  }

  /// This moment, for another lane to wait for.
  Arrival moment() const { return {.time = clock, .ledger = ledger, .under_way = static_cast<float>(network_streak)}; }

  void work(Seconds time, Cause cause, Ledgers& ledgers) {
    clock += time;
    network_streak = 0;
    ledgers.edit(ledger)[cause] += time;
    (cause == Cause::packing ? phases.packing : phases.compute) += time;
  }

  /// Ends a wait. The CPU time to take in the earlier arrivals hides in the wait for the last.
  void absorb(Inboxes::Collected collected, double jitter, Ledgers& ledgers) {
    Arrival& last = collected.last;
    if (last.overhead_is_past) { // a stall of the other lane costs nothing while this one was stalled too
      collected.overhead = std::min(collected.overhead, std::max<Seconds>(last.time - waited_until, last.under_way));
    }
    const double factor = last.overhead_is_past ? 1 : noise(jitter);
    spend_overhead(factor * std::max(0.0, collected.overhead - last.overhead));
    const bool waited = last.time > clock;
    ledgers.drop(waited ? std::exchange(ledger, last.ledger) : last.ledger);
    if (waited) {
      const Seconds blocked = last.time - clock;
      const Seconds under_way = std::min<Seconds>(blocked, last.under_way);
      const Seconds copying = under_way * last.copy_percent / 100;
      phases.copies += copying;
      phases.network += under_way - copying;
      network_streak = under_way + (under_way < blocked ? 0 : network_streak);
      clock = last.time;
      last.enter_in(ledgers.edit(ledger));
    }
    spend_overhead(factor * last.overhead);
    waited_until = clock;
  }
};

} // namespace fabricast
