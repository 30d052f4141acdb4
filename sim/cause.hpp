#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "sim/units.hpp"

namespace fabricast {

/// What time on the critical path is spent on. The values from `memory` on are also the classes of link.
enum class Cause : std::uint8_t {
  compute,
  packing,
  overhead,
  latency,
  skew,
  memory,
  socket,
  pcie,
  nvlink,
  nic,
  fabric
};

inline constexpr std::array<std::string_view, 11> cause_names = {
    "compute", "packing", "overhead", "latency", "skew", "memory", "socket", "pcie", "nvlink", "nic", "fabric"};

inline std::string_view name_of(Cause cause) {
  return cause_names[static_cast<std::size_t>(cause)];
}

/// Elapsed time by cause.
struct CauseTimes {
  std::array<Seconds, cause_names.size()> seconds{};

  Seconds& operator[](Cause cause) { return seconds[static_cast<std::size_t>(cause)]; }
  Seconds operator[](Cause cause) const { return seconds[static_cast<std::size_t>(cause)]; }
};

/// A value that was neither measured nor read from a data sheet.
struct Assumption {
  std::string key; // as `--set` takes it
  std::string value;
  std::string reason;
  std::vector<Cause> bears_on; // an answer leans on it as far as these fill the critical path
};

} // namespace fabricast
