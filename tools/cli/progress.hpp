#pragma once

#include <chrono>

#include "sim/replay.hpp"
#include "tools/progress.hpp"

namespace fabricast::cli {

/// A line on standard error that follows a long run, if that is a terminal. It is wiped at the end.
class ProgressLine {
public:
  ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  /// For one long run.
  ReplayObservers observers();
  /// For many, with the time remaining.
  Progress steps();

private:
  using Clock = std::chrono::steady_clock;

  bool is_due();
  void draw_run(Seconds simulated, double fraction);
  void draw_steps(std::string_view stage, std::size_t done, std::size_t total);

  int terminal_; // a descriptor of its own, as a worker's standard error is captured; negative if there is none
  Clock::time_point start_ = Clock::now();
  Clock::time_point next_draw_;
  std::string stage_;
  Clock::time_point stage_start_;
  std::size_t done_at_stage_start_ = 0;
};

} // namespace fabricast::cli
