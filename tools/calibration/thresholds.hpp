#pragma once

#include "tools/calibration/fit.hpp"

namespace fabricast::calibration {

/// The sizes between which the rows put a protocol's threshold.
struct Bracket {
  double least = 0, most = 0;
  std::vector<std::size_t> rows; // that would change sides
};

/// Tries a threshold between each two message sizes of the rows that are quick to simulate, with the other values
/// fitted anew each time. If the rows determine it, returns where they put it; the fit is then at a threshold in there.
std::optional<Bracket> find_threshold(Fit& fit, std::size_t unknown, Stepper& stepper,
                                      const std::vector<double>& deviations);

} // namespace fabricast::calibration
