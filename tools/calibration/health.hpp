#pragma once

#include "tools/calibration/comparison.hpp"

namespace fabricast {

/// A fault that may lie behind slow runs.
struct Suspect {
  std::string fault;   // in words
  std::string setting; // the `--set` under which the slow runs are as expected; empty if none was found
  std::string test;    // that would confirm it
};

/// Runs that are slower than expected, for one reason.
struct Finding {
  std::vector<std::size_t> rows; // one for each curve that shows it, the slowest first
  std::string cause;             // that limits them, as on the critical path
  std::vector<Suspect> suspects; // the likeliest, then those that the runs cannot tell from it
};

/// Looks for curves that lie below their expected range, and simulates common faults to see which would explain them.
/// The rows were simulated on the platform as it should be.
std::vector<Finding> diagnose(const std::vector<Comparison>& rows, calibration::Simulator& simulator);

} // namespace fabricast
