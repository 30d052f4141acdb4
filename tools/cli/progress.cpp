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
  return {.progress = [this](Seconds simulated, double fraction) { draw(simulated, fraction); }};
}

void ProgressLine::draw(Seconds simulated, double fraction) {
  const Clock::time_point now = Clock::now();
  if (now < next_draw_) {
    return;
  }
  next_draw_ = now + between_draws;
  const std::string done = fraction > 0 ? "about " + percent(std::min(fraction, 0.99)) + " done, " : "";
  const std::string line = fmt::format("{}{} simulated in {:.0f} s", done, format_quantity(simulated, Dimension::time),
                                       std::chrono::duration<double>(now - start_).count());
  dprintf(terminal_, "%s%s", wipe_line, line.c_str());
}

} // namespace fabricast::cli
