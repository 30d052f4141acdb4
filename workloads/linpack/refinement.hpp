#pragma once

#include "workloads/linpack/matrix.hpp"

namespace fabricast::linpack {

/// One pass of iterative refinement: two triangular solves with the factors, then the residual and its norm in FP64.
Stream<Operation> refinement_pass(const Matrix& matrix, Rank rank);

} // namespace fabricast::linpack
