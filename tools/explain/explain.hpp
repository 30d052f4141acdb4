#pragma once

#include "tools/explain/upgrades.hpp"
#include "tools/progress.hpp"

namespace fabricast::study {

/// What an assumed value does to the time, over its plausible range.
struct Sensitivity {
  struct End {
    std::string value;
    Seconds time_s = 0;
  };

  std::string key, value, reason;
  std::vector<End> ends;
  double swing = 0; // the furthest that an end moves the time, as a fraction of it
};

/// What limits a job, and what would help. docs/explain.md describes its JSON.
struct Explanation {
  Trial trial;
  Result result;
  std::vector<Upgrade> upgrades, combined_upgrades; // the best first
  std::optional<Seconds> perfect_network_s;
  std::vector<Sensitivity> sensitivities; // the largest swing first
  std::vector<std::string> answer, notes; // in plain sentences
};

/// How many assumed values `explain` simulates.
const Parameter& assumptions_parameter();

/// Simulates the job, then each upgrade and assumption, on all cores. The job's options may include
/// `assumptions_parameter()`. Throws InputError.
Explanation explain(Trial trial, const Progress& progress = no_progress);

std::vector<std::string> sentences_of(const Explanation& explanation);
std::string as_text(const Explanation& explanation);
std::string as_json(const Explanation& explanation);

} // namespace fabricast::study
