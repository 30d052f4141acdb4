#include "tools/cli/progress.hpp"

#include <cstdio>

#include <fmt/core.h>
#include <unistd.h>

#include "tools/format/text.hpp"

namespace fabricast::cli {
namespace {

constexpr std::chrono::milliseconds quiet_start{1500};
constexpr std::chrono::milliseconds between_draws{200};
constexpr const char* wipe_line = "\r\033[K";

Seconds seconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<Seconds>(std::chrono::steady_clock::now() - start).count();
}

} // namespace

ProgressLine::ProgressLine()
    : terminal_(isatty(STDERR_FILENO) != 0 ? dup(STDERR_FILENO) : -1), next_draw_(start_ + quiet_start) {}

ProgressLine::~ProgressLine() {
  if (terminal_ >= 0) {
    if (Clock::now() >= start_ + quiet_start) {
      dprintf(terminal_, "%s", wipe_line);
    }
    close(terminal_);
  }
}

ReplayObservers ProgressLine::observers() {
  if (terminal_ < 0) {
    return {};
  }
  return {.progress = [this](Seconds simulated, double fraction) { draw_run(simulated, fraction); }};
}

Progress ProgressLine::steps() {
  if (terminal_ < 0) {
    return no_progress;
  }
  return [this](std::string_view stage, std::size_t done, std::size_t total) { draw_steps(stage, done, total); };
}

bool ProgressLine::is_due() {
  const Clock::time_point now = Clock::now();
  if (now < next_draw_) {
    return false;
  }
  next_draw_ = now + between_draws;
  return true;
}

void ProgressLine::draw_run(Seconds simulated, double fraction) {
  if (is_due()) {
    const std::string done = fraction > 0 ? "about " + percent(std::min(fraction, 0.99)) + " done, " : "";
    const std::string line = fmt::format("{}{} simulated in {:.0f} s", done,
                                         format_quantity(simulated, Dimension::time), seconds_since(start_));
    dprintf(terminal_, "%s%s", wipe_line, line.c_str());
  }
}

void ProgressLine::draw_steps(std::string_view stage, std::size_t done, std::size_t total) {
  if (stage != stage_ || done < done_at_stage_start_) {
    stage_ = stage;
    stage_start_ = Clock::now();
    done_at_stage_start_ = done;
  }
  if (is_due()) {
    std::string line = fmt::format("{}: {} of {}", stage, done, total);
    if (done > done_at_stage_start_ && done < total) {
      const Seconds left = seconds_since(stage_start_) / (done - done_at_stage_start_) * (total - done);
      line +=
          left < 100 ? fmt::format(", about {:.0f} s left", left) : fmt::format(", about {:.0f} min left", left / 60);
    }
    dprintf(terminal_, "%s%s", wipe_line, line.c_str());
  }
}

} // namespace fabricast::cli
