#pragma once

#include <string>
#include <vector>

#include "sim/cause.hpp"

namespace fabricast {

/// How well a calibrated machine matched real runs: the `[calibration]` table of its file, from which intervals come.
struct FitRecord {
  static constexpr int version = 1;

  /// The runs of one workload on one kind of device.
  struct Runs {
    std::string workload, device;
    int count = 0;
    int most_nodes = 0;
    double scatter = 0; // root mean square of log(predicted / measured), each run predicted without its own help
  };

  std::vector<std::string> classes; // that the runs used
  std::vector<Cause> causes;        // that filled a good part of some run's critical path
  std::vector<Runs> runs;
};

} // namespace fabricast
