#pragma once

#include "sim/parameter.hpp"

namespace fabricast {

/// The library values that a machine file or `--set` may override: `mpi.KEY` and `nccl.KEY`.
const Parameters& library_parameters();

} // namespace fabricast
