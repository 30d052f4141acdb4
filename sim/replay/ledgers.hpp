#pragma once

#include <numeric>

#include "sim/cause.hpp"
#include "sim/containers/pool.hpp"

namespace fabricast {

using LedgerId = std::int32_t;

/// Time by cause along the chain of events that led to some moment. Lanes and messages share a ledger until one of
/// them adds to it. Overhead is never entered, so that a burst of sends can share one: it is what remains.
class Ledgers {
public:
  LedgerId open() { return pool_.add({}); }

  LedgerId share(LedgerId id) {
    ++pool_[id].holders;
    return id;
  }

  void drop(LedgerId id) {
    if (--pool_[id].holders == 0) {
      pool_.remove(id);
    }
  }

  /// Makes `id` the caller's alone, to add to.
  CauseTimes& edit(LedgerId& id) {
    if (pool_[id].holders > 1) {
      --pool_[id].holders;
      id = pool_.add({pool_[id].times});
    }
    return pool_[id].times;
  }

  CauseTimes close(LedgerId id, Seconds elapsed) const {
    CauseTimes times = pool_[id].times;
    const Seconds rest = elapsed - std::accumulate(times.seconds.begin(), times.seconds.end(), 0.0);
    times[Cause::overhead] = rest > elapsed * 1e-12 ? rest : 0;
    return times;
  }

private:
  struct Ledger {
    CauseTimes times;
    std::int32_t holders = 1;
  };

  Pool<Ledger> pool_;
};

/// Something that a lane can wait for: a message's end, a first chunk, a signal. It holds its ledger.
struct Arrival {
  Seconds time = -1;
  Seconds latency = 0;  // not yet in the ledger
  Seconds transfer = 0; // likewise, under `limit`
  LedgerId ledger = none;
  Cause limit = Cause::fabric;
  float under_way = 0; // how much of a wait for it counts as network time
  float overhead = 0;  // CPU time to take it in
};

} // namespace fabricast
