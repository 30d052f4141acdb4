#pragma once

#include <numeric>

#include "sim/cause.hpp"
#include "sim/containers/pool.hpp"
#include "sim/containers/prefetch.hpp"

namespace fabricast {

using LedgerId = std::int32_t;

/// Time by cause along the chain of events that led to some moment. Lanes and messages share a ledger until one of
/// them adds to it. Overhead is never entered, so that a burst of sends can share one: it is what remains.
class Ledgers {
public:
  LedgerId open(const CauseTimes& times = {}) {
    const LedgerId id = times_.add(times);
    if (id == std::ssize(holders_)) {
      holders_.emplace_back();
    }
    holders_[id] = 1;
    return id;
  }

  LedgerId share(LedgerId id) {
    ++holders_[id];
    return id;
  }

  void drop(LedgerId id) {
    if (id != none && --holders_[id] == 0) {
      times_.remove(id);
    }
  }

  /// Makes `id` the caller's alone, to add to.
  CauseTimes& edit(LedgerId& id) {
    if (holders_[id] > 1) {
      --holders_[id];
      id = open(times_[id]);
    }
    return times_[id];
  }

  void expect(LedgerId id) const { prefetch_at<sizeof(CauseTimes) + cache_line_bytes>(&times_[id]); }

  CauseTimes close(LedgerId id, Seconds elapsed) const {
    CauseTimes times = times_[id];
    const Seconds rest = elapsed - std::accumulate(times.seconds.begin(), times.seconds.end(), 0.0);
    times[Cause::overhead] = rest > elapsed * 1e-12 ? rest : 0;
    return times;
  }

private:
  Pool<CauseTimes> times_;
  std::vector<std::int32_t> holders_; // apart from the times, which are read far less often
};

} // namespace fabricast
