#pragma once

#include <optional>

#include "tools/calibration/health.hpp"

namespace fabricast {

/// Predictions beside measurements.
struct Validation {
  std::vector<MeasurementFile> files;
  std::vector<Comparison> rows;
  /// None if health was not judged: a run table on a fitted platform tests the model, not the installation.
  std::optional<std::vector<Finding>> findings;

  /// Any row that ran, for what they all have in common.
  const calibration::Simulated& first_run() const;
};

/// Predicts every measurement in run tables and logs, or folders of them. `given` has the platform, and the options
/// that the files leave open. Throws InputError if none can be simulated.
Validation validate(const std::vector<std::string>& paths, const Job& given, const Progress& progress = no_progress);

std::string as_text(const Validation& validation);
std::string as_json(const Validation& validation);

} // namespace fabricast
