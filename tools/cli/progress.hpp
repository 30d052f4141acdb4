#pragma once

#include <chrono>

#include "sim/replay.hpp"

namespace fabricast::cli {

/// A line on standard error that follows a long run, if that is a terminal. It is wiped at the end.
class ProgressLine {
public:
  ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  ReplayObservers observers();

private:
  using Clock = std::chrono::steady_clock;

  void draw(Seconds simulated, double fraction);

  int terminal_; // a descriptor of its own, as a worker's standard error is captured; negative if there is none
  Clock::time_point start_ = Clock::now();
  Clock::time_point next_draw_;
};

} // namespace fabricast::cli
