#pragma once

#include "tools/calibration/health.hpp"

namespace fabricast::calibration {

/// The common faults of a whole class that could slow these rows, and those of the single links that limit most of
/// them. Each keeps `share` of the rate that it touches: a half, a quarter and so on.
std::vector<Suspect> link_faults(const Description& machine, const std::vector<const Comparison*>& slow, double share);

/// What to look at when no simulated fault explains a slow row.
Suspect usual_suspect(const Simulated& slow);

} // namespace fabricast::calibration
