#pragma once

#include "tools/series.hpp"

namespace fabricast {

/// Every combination in an HPL.dat, in the order in which HPL runs them. `options` are the workload's, whose ranges
/// apply. Throws InputError with the file, the line and the cause.
std::vector<Case> read_hpl_input(const std::string& path, const Parameters& options);

} // namespace fabricast
