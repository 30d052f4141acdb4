#pragma once

#include "tools/study/trial.hpp"

namespace fabricast::study {

/// The options that a user tunes for a workload: its grid, block size and exchange, and the placement. Those that the
/// trial already gives are left out.
std::vector<std::string> options_to_tune(const Trial& trial);

/// The values of an input that are worth trying for a trial; none if they depend on its size and it cannot be placed.
/// Throws InputError if only the user can say.
std::vector<std::string> values_to_try(const std::string& name, const Trial& trial);

} // namespace fabricast::study
