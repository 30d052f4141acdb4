#pragma once

#include "tools/progress.hpp"
#include "tools/study/fingerprint.hpp"

namespace fabricast::study {

/// Runs trials, and remembers each finding by its trial's fingerprint, so that none is run twice.
class Notebook {
public:
  std::map<std::string, Finding> findings;
  /// Called with each new finding, for whoever stores them.
  std::function<void(const std::string& fingerprint, const Finding& finding)> on_finding;

  std::string fingerprint(const Trial& trial) { return fingerprints_.of(trial); }

  /// A finding for each trial. Those that it does not have yet are run, on all cores.
  std::vector<Finding> run(std::string_view stage, const std::vector<Trial>& trials, const Progress& progress);

private:
  Fingerprints fingerprints_;
};

} // namespace fabricast::study
