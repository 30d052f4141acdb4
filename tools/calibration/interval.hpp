#pragma once

#include "platforms/description/fit_record.hpp"
#include "tools/result.hpp"

namespace fabricast {

/// Where the real time is expected on a calibrated machine.
Interval fitted_interval(const FitRecord& record, const Result& result);

/// Where it is expected on a healthy machine of which only the data sheets are known.
Interval data_sheet_interval(const Result& result);

/// The part of the critical path that each cause fills, by Cause.
using CauseShares = std::array<double, cause_names.size()>;
CauseShares cause_shares(const Result& result);

} // namespace fabricast
