#pragma once

#include "platforms/description/fit_record.hpp"
#include "tools/calibration/calibration.hpp"
#include "tools/calibration/search.hpp"

namespace fabricast::calibration {

/// What the search made of each unknown, in their order.
std::vector<FittedValue> account_of(const std::vector<Unknown>& unknowns, const Found& found,
                                    const std::vector<MeasurementFile>& files);

/// What later intervals need. `earlier` is that of the platform that was fitted, if it has one.
FitRecord record_of(const Fit& fit, const FitRecord* earlier);

} // namespace fabricast::calibration
