#pragma once

#include "tools/calibration/thresholds.hpp"

namespace fabricast::calibration {

struct Found {
  Fit fit;
  std::map<std::size_t, Bracket> thresholds; // those that the rows determine, by unknown
};

/// Fits the logs, and then the run tables beside them. The rows were simulated at the unknowns' starts, and all ran.
Found search(const std::vector<Unknown>& unknowns, const std::vector<Comparison>& rows,
             const std::vector<MeasurementFile>& files, Simulator& simulator);

} // namespace fabricast::calibration
