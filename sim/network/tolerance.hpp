#pragma once

#include <algorithm>

#include "sim/allocation.hpp"

namespace fabricast {

/// The part of its smallest message that a link may misplace before it is solved again. docs/speed.md has the
/// measurements behind the default.
class Tolerance {
public:
  explicit Tolerance(double part) : strict_(part), loose_(part) {}

  /// Errors average out over many ranks, and a small job is quick at any tolerance. Ranks in lockstep all err alike,
  /// but they need few solves, so the solver stays strict for as long as that costs little.
  static Tolerance for_job(Rank ranks) {
    const double size = ranks / 2000.0;
    Tolerance tolerance(std::min(size * size, 0.2));
    tolerance.strict_ = std::min(tolerance.loose_, 0.01);
    return tolerance;
  }

  double part() const { return credit_ > 0 ? strict_ : loose_; }

  void count_start() { credit_ += credit_per_start; }
  void count_solve(std::size_t paths) { credit_ = std::max(credit_ - static_cast<double>(paths), -first_credit); }

private:
  // In paths looked at by solves: a few milliseconds in all, and a few percent of what a message costs.
  static constexpr double first_credit = 1e5;
  static constexpr double credit_per_start = 0.25;

  double strict_, loose_;
  double credit_ = first_credit;
};

} // namespace fabricast
