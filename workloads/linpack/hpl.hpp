#pragma once

#include "workloads/workload.hpp"

namespace fabricast::linpack {

/// HPL 2.3: LU with pivoting in FP64, then back substitution.
Workload hpl_workload();

} // namespace fabricast::linpack
