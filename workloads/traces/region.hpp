#pragma once

#include <optional>

#include "workloads/traces/recording.hpp"

namespace fabricast::traces {

/// The part of a trace to replay: a phase, or a window on each rank's recorded clock, or by default all.
struct Region {
  std::optional<std::string> phase;
  Seconds from = 0;
  Seconds to = unlimited;

  bool is_window() const { return from > 0 || to < unlimited; }
  bool is_all() const { return !phase && !is_window(); }
};

/// Reads "all", a phase's name, or "2s..5s", where either end may be left out.
Region parse_region(const std::string& text);

/// Leaves out each message and collective that is not selected at all of its ends, so that what remains still matches.
void cut_to_selection(Recording& recording);

} // namespace fabricast::traces
