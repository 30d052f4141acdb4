#pragma once

#include "tools/study/trial.hpp"

namespace fabricast::study {

/// An assumed value, and what else it might be.
struct Doubt {
  std::string key, value, reason;
  std::vector<std::string> ends; // of its plausible range, the lower first
  double reach = 0;              // a guess at the part of the time that it can move, to choose what to simulate
};

/// The values on either side of an assumed one that would surprise nobody. None for a name or a layout.
std::vector<std::string> plausible_ends(const std::string& key, const std::string& value);

/// Of a trial that ran: the assumed values that have a range, those likeliest to matter first.
std::vector<Doubt> doubts_of(const Finding& finding);

/// A quantity as `--set` takes it.
std::string typed_quantity(const Parameter& parameter, double value);

} // namespace fabricast::study
