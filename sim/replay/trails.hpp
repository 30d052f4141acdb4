#pragma once

#include <deque>

#include "sim/replay/ledgers.hpp"
#include "sim/watcher.hpp"

namespace fabricast {

/// The chains of events behind the ledgers. Each ledger names its latest step and each step the one before, so the
/// chains form a tree. Steps that no ledger leads to are collected, and a tree that still grows too large is thinned.
class Trails {
public:
  Trails(Ledgers& ledgers, std::size_t lanes);

  /// Notes that `ledger`, which has one holder, came to `rank` at `time`. `times` are its own, as of then.
  void extend(LedgerId ledger, Rank rank, Seconds time, const CauseTimes& times);

  /// The chain behind a ledger, earliest first.
  std::vector<Stretch> behind(LedgerId ledger) const;

private:
  struct Step {
    CauseTimes times; // since time 0, so that a step can be left out without loss
    Seconds time = 0;
    std::int64_t depth = 0;
    StepId before = none;
    Rank rank = 0;
  };

  /// For each step, how many ledgers lead to it.
  std::vector<std::int32_t> count_followers() const;
  double weight_of(StepId step, StepId before, std::int32_t followers) const;
  double least_weight_kept(const std::vector<std::int32_t>& followers) const;
  void collect();

  Ledgers& ledgers_;
  std::deque<Step> steps_; // each after the one that it names
  std::size_t batch_;      // steps between collections
  std::size_t collect_at_;
};

} // namespace fabricast
