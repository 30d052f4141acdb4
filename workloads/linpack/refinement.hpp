#pragma once

#include "workloads/linpack/matrix.hpp"

namespace fabricast::linpack {

/// With the stored factors. `way` is 1 for L and -1 for U.
Stream<Operation> triangular_solve(const Matrix& matrix, Rank rank, int way, Bytes element_bytes);

/// One pass of iterative refinement: two triangular solves with the factors, then the residual and its norm in FP64.
Stream<Operation> refinement_pass(const Matrix& matrix, Rank rank);

} // namespace fabricast::linpack
