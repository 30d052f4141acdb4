#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

namespace fabricast {

using Seconds = double;
using Bytes = std::int64_t;
using BytesPerSecond = double;
using FlopsPerSecond = double;

inline constexpr double unlimited = std::numeric_limits<double>::infinity();
inline constexpr BytesPerSecond gigabit_per_s = 1e9 / 8; // as ports are sold

enum class Dimension {
  count,     // a whole number
  number,    // a plain ratio: "4" or "4:1"
  fraction,  // "20%" or "0.2"
  size,      // bytes
  bandwidth, // bytes per second
  time,      // seconds
  speed,     // flops per second
  frequency, // events per second
};

/// Reads "200Gb/s", "4 us" or "64KiB" into base units. Throws InputError.
double parse_quantity(std::string_view text, Dimension dimension);

/// For people: three or four digits and a unit, as "12.5 GB/s". `parse_quantity` reads it back.
std::string format_quantity(double value, Dimension dimension);

} // namespace fabricast
