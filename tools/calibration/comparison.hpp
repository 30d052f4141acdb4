#pragma once

#include "tools/calibration/simulator.hpp"

namespace fabricast {

/// A prediction beside a measurement.
struct Comparison {
  std::size_t file = 0; // its index among those read
  Measurement measurement;
  calibration::Simulated simulated;

  /// Negative if the prediction is too fast.
  double error() const { return simulated.time_s / measurement.measured_s - 1; }
  bool is_slow() const { return measurement.measured_s > simulated.high_s; }
  bool is_inside() const { return !is_slow() && measurement.measured_s >= simulated.low_s; }
};

/// The size of the errors, over the rows that ran.
struct Score {
  std::size_t rows = 0;
  double median_error = 0, p90_error = 0, worst_error = 0;
  double bias = 0;     // the median error, with its sign
  double coverage = 0; // the share of the measurements inside their interval or expected range
};

Score score_of(std::span<const Comparison> rows);

/// Those of one file, among rows that are in the order of their files.
std::span<const Comparison> rows_of(const std::vector<Comparison>& rows, std::size_t file);

/// The indices of the rows of each curve: those of one file that differ only in their size. They rise in size.
std::vector<std::vector<std::size_t>> curves_of(const std::vector<Comparison>& rows);

/// The `--bytes` of a microbenchmark; 0 for any other job.
double size_of(const Measurement& measurement);

/// Each measurement of the files, not yet simulated.
std::vector<Comparison> comparisons_of(const std::vector<MeasurementFile>& files);

/// Simulates each row, with `changes` to its platform.
void simulate_rows(std::vector<Comparison>& rows, calibration::Simulator& simulator, std::string_view stage,
                   const std::vector<Assignment>& changes = {});

/// Throws InputError, with the first reason, if no row ran.
void check_some_ran(const std::vector<Comparison>& rows, const std::vector<MeasurementFile>& files);

} // namespace fabricast
