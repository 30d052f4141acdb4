#include "tools/calibration/validation.hpp"

#include <algorithm>

namespace fabricast {

const calibration::Simulated& Validation::first_run() const {
  return std::ranges::find_if(rows, [](const Comparison& row) { return row.simulated.ran(); })->simulated;
}

Validation validate(const std::vector<std::string>& paths, const Job& given, const Progress& progress) {
  Validation validation{read_measurements(paths, given)};
  validation.rows = comparisons_of(validation.files);
  calibration::Simulator simulator(progress);
  simulate_rows(validation.rows, simulator, "predicting");
  check_some_ran(validation.rows, validation.files);
  if (!validation.first_run().is_fitted || !std::ranges::all_of(validation.files, &MeasurementFile::is_run_table)) {
    validation.findings = diagnose(validation.rows, simulator);
  }
  return validation;
}

} // namespace fabricast
