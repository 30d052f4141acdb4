#pragma once

#include "workloads/linpack/plan.hpp"
#include "workloads/linpack/spill.hpp"

namespace fabricast::linpack {

/// The numbers that a code with HPL's structure works in.
struct Arithmetic {
  Precision panels = Precision::fp64; // of their factorisation and of the solve for U
  Precision update = Precision::fp64;
  Bytes element_bytes = 8; // in the matrix and in messages
};

/// HPL 2.3's LU: panels with row pivoting, their broadcast along the rows, the swap down the columns, and look-ahead.
/// The method has no solve yet.
Method pivoted_lu(const Problem& problem, const Arithmetic& arithmetic, Device device, std::optional<Spill> spill);

} // namespace fabricast::linpack
