#pragma once

#include "workloads/workload.hpp"

namespace fabricast::linpack {

/// HPL-AI (HPL-MxP): LU with FP16 panels, then iterative refinement.
Workload hpl_ai_workload();

} // namespace fabricast::linpack
