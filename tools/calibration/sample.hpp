#pragma once

#include "tools/calibration/comparison.hpp"

namespace fabricast::calibration {

/// The rows that a fit simulates again and again, each simulated once. A job that was timed several times stands once,
/// with its median. A log's curve keeps fewer sizes and iterations the more they cost. Rows that cannot run stay in.
std::vector<Comparison> sample_rows(const std::vector<MeasurementFile>& files, Simulator& simulator);

} // namespace fabricast::calibration
