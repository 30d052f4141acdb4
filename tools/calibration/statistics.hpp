#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace fabricast {

inline constexpr double confidence = 0.9;        // of every interval
inline constexpr double normal_quantile = 1.645; // its half-width, in standard deviations

/// Interpolated between neighbours, as in a spreadsheet. There must be a value.
inline double percentile(std::vector<double> values, double share) {
  std::ranges::sort(values);
  const double position = share * static_cast<double>(values.size() - 1);
  const auto below = static_cast<std::size_t>(position);
  return std::lerp(values[below], values[std::min(below + 1, values.size() - 1)], position - std::floor(position));
}

} // namespace fabricast
