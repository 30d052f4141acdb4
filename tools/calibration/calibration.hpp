#pragma once

#include "tools/calibration/validation.hpp"

namespace fabricast {

struct CalibrationRequest {
  std::vector<std::string> files; // run tables and logs, or folders of them
  Job job;                        // the platform, and the options that the files leave open
  std::string output;             // the machine file to write
  std::vector<std::string> only;  // the keys to fit; empty for all that can be
  std::vector<std::string> held;  // keys to leave alone, as are those of the job's settings
};

/// What became of one value that may be fitted. The members are named as in its JSON.
struct FittedValue {
  std::string key;                     // as `--set` takes it
  std::string status;                  // fitted, undetermined or held
  std::string start, value, low, high; // as a machine file holds them; the last two bound its 90% interval, if fitted
  double start_number = 0, number = 0; // in base units
  double uncertainty = 0;              // the standard deviation over the value
  std::vector<std::string> sources;    // the files that tell most about it
  std::string note;                    // why it was not fitted, or what is odd about it
  bool far_below = false;              // its data sheet
};

struct Calibration {
  std::string output;
  std::vector<FittedValue> values;
  Validation before;            // the rows that the fit used, on the platform as it was given
  Validation after;             // and on the fitted one
  std::size_t measurements = 0; // in the files
  std::size_t simulations = 0;
  std::vector<std::string> notes;
};

/// Fits the platform to the measurements and writes it. Throws InputError, and then writes nothing.
Calibration calibrate(const CalibrationRequest& request, const Progress& progress = no_progress);

std::string as_text(const Calibration& calibration);
std::string as_json(const Calibration& calibration);

} // namespace fabricast
