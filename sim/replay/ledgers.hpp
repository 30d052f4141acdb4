#pragma once

#include <numeric>

#include "sim/cause.hpp"
#include "sim/containers/pool.hpp"
#include "sim/containers/prefetch.hpp"

namespace fabricast {

using LedgerId = std::int32_t;
using StepId = std::int32_t; // see Trails

/// Relative to the clock: a time that is shorter comes from rounding.
inline constexpr double rounding_error = 1e-12;

/// Enters as overhead what the other causes leave of `elapsed`, which ends at `clock`.
inline CauseTimes with_overhead(CauseTimes times, Seconds elapsed, Seconds clock) {
  const Seconds rest = elapsed - std::accumulate(times.seconds.begin(), times.seconds.end(), 0.0);
  times[Cause::overhead] = rest > clock * rounding_error ? rest : 0;
  return times;
}

/// Time by cause along the chain of events that led to some moment. Lanes and messages share a ledger until one of
/// them adds to it. Overhead is never entered, so that a burst of sends can share one: it is what remains.
class Ledgers {
public:
  LedgerId open() { return add({}); }

  LedgerId share(LedgerId id) {
    ++holders_[id];
    return id;
  }

  void drop(LedgerId id) {
    if (id != none && --holders_[id] == 0) {
      pages_.remove(id);
    }
  }

  /// Makes `id` the caller's alone, to add to.
  CauseTimes& edit(LedgerId& id) {
    if (holders_[id] > 1) {
      --holders_[id];
      id = add(pages_[id]);
    }
    return pages_[id].times;
  }

  void expect(LedgerId id) const { prefetch(pages_[id]); }

  CauseTimes close(LedgerId id, Seconds elapsed) const { return with_overhead(pages_[id].times, elapsed, elapsed); }

  /// Of a watched replay.
  StepId& latest_step(LedgerId id) { return pages_[id].latest_step; }

  template <class Visit>
  void for_each_latest_step(Visit visit) {
    for (LedgerId id = 0; id < std::ssize(holders_); ++id) {
      if (holders_[id] > 0 && latest_step(id) != none) {
        visit(latest_step(id));
      }
    }
  }

private:
  struct Page {
    CauseTimes times;
    StepId latest_step = none;
  };

  LedgerId add(const Page& page) {
    const LedgerId id = pages_.add(page);
    if (id == std::ssize(holders_)) {
      holders_.emplace_back();
    }
    holders_[id] = 1;
    return id;
  }

  Pool<Page> pages_;
  std::vector<std::int32_t> holders_; // apart from the times, which are read far less often
};

} // namespace fabricast
