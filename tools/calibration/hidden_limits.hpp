#pragma once

#include "tools/calibration/fit.hpp"

namespace fabricast::calibration {

/// A link or kernel that the data sheets never make the bottleneck has no slope, so no descent would find it slow. This
/// slows each on the rows that took longer than predicted, and moves the fit to where one explains them
/// better than the other values can.
void find_hidden_limit(Fit& fit, Stepper& stepper, const std::vector<double>& deviations);

} // namespace fabricast::calibration
