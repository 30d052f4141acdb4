#pragma once

#include "tools/calibration/validation.hpp"

namespace fabricast {

/// "4.2%", or with its sign "+4.2%".
std::string error_text(double error, bool with_sign = false);

/// "median error 4.2%, 90th percentile 9.0%, worst 12%"
std::string score_text(const Score& score);

/// The rows that could not be simulated and the parts of files that could not be read; empty if there are none.
std::string left_out_text(const Validation& validation);

/// What is slower than expected, why that may be, and how to find out.
std::string findings_text(const Validation& validation);

} // namespace fabricast
