#pragma once

#include <utility>

#include "sim/replay/ledgers.hpp"

namespace fabricast {

using LaneId = std::int32_t;
using InboxId = std::int32_t;

/// Something that a lane can wait for: a message's end, its first chunk, a signal.
struct Arrival {
  Seconds time = -1;
  Seconds latency = 0;  // not yet in the ledger
  Seconds transfer = 0; // likewise, under `limit`
  LedgerId ledger = none;
  float under_way = 0; // how much of a wait for it counts as network time
  float overhead = 0;  // CPU time to take it in
  Cause limit = Cause::fabric;
  std::uint8_t copy_percent = 0; // of `under_way`, spent between a GPU and its host
  bool overhead_is_past = false; // `overhead` was spent before `time`, so it hides in a wait; only in a queue

  void enter_in(CauseTimes& times) const {
    times[Cause::latency] += latency;
    times[limit] += transfer;
  }
};

/// Where arrivals wait for their lane, or a lane for them. Most inboxes gather a group of requests, and keep only
/// the last to end; a queue hands out its arrivals one by one.
class Inboxes {
public:
  struct Collected {
    Arrival last;     // its ledger is now the collector's
    Seconds overhead; // of all
  };

  explicit Inboxes(Ledgers& ledgers) : ledgers_(ledgers) {}

  InboxId open(bool is_queue) {
    inboxes_.push_back({.is_queue = is_queue});
    return static_cast<InboxId>(inboxes_.size() - 1);
  }

  /// Announces a request that will `deliver`.
  void await(InboxId id) { inboxes_[id].pending += inboxes_[id].is_queue ? 0 : 1; }

  void deliver(InboxId id, const Arrival& arrival) {
    Inbox& inbox = inboxes_[id];
    if (inbox.is_queue) {
      ledgers_.share(arrival.ledger);
      inbox.queue.push(queued_, queued_.add({arrival}));
    } else {
      --inbox.pending;
      inbox.overhead += arrival.overhead;
      if (arrival.time + arrival.overhead > inbox.last.time + inbox.last.overhead) {
        ledgers_.share(arrival.ledger);
        ledgers_.drop(inbox.last.ledger);
        inbox.last = arrival;
      }
    }
    if (inbox.pending == 0 && inbox.waiter != none) {
      ledgers_.expect(inbox.is_queue ? arrival.ledger : inbox.last.ledger);
      if (inbox.is_queue) {
        prefetch(queued_[inbox.queue.first]);
      }
      woken.push_back(std::exchange(inbox.waiter, none));
    }
  }

  /// Whether there is something to `collect`. If not, the lane goes into `woken` once there is.
  bool wait(InboxId id, LaneId lane) {
    Inbox& inbox = inboxes_[id];
    const bool ready = inbox.is_queue ? !inbox.queue.empty() : inbox.pending == 0;
    inbox.waiter = ready ? none : lane;
    return ready;
  }

  Collected collect(InboxId id) {
    Inbox& inbox = inboxes_[id];
    if (!inbox.is_queue) {
      return {std::exchange(inbox.last, {}), std::exchange(inbox.overhead, 0)};
    }
    const std::int32_t first = inbox.queue.pop(queued_);
    queued_.remove(first);
    Collected collected{queued_[first].arrival, queued_[first].arrival.overhead};
    collected.last.overhead = collected.last.overhead_is_past ? 0 : collected.last.overhead;
    return collected;
  }

  void expect(InboxId id) const { prefetch(inboxes_[id]); }

  std::vector<LaneId> woken;

private:
  struct alignas(cache_line_bytes) Inbox {
    Arrival last;
    float overhead = 0;
    std::int32_t pending = 0;
    LaneId waiter = none;
    Chain queue;
    bool is_queue = false;
  };

  struct Queued {
    Arrival arrival;
    std::int32_t next = none;
  };

  Ledgers& ledgers_;
  LargeVector<Inbox> inboxes_;
  Pool<Queued> queued_;
};

} // namespace fabricast
