#pragma once

#include <string_view>

#include "workloads/linpack/matrix.hpp"

namespace fabricast::linpack {

inline constexpr Bytes matrix_element_bytes = 4; // FP32
inline constexpr Bytes panel_element_bytes = 2;  // FP16

/// HPL-AI's LU without pivoting, in the order of rocHPL-MxP: one lane computes while another broadcasts.
struct Factorisation {
  Matrix matrix;
  int depth = 1;              // how many steps the panels run ahead of the trailing update
  std::string_view broadcast; // empty for the library's choice
  Bytes chunk_bytes = 0;

  /// It ends only after the rank's broadcasts have, so their communicators are then free.
  Stream<Operation> computation(Rank rank) const;
  Stream<Operation> broadcasts(Rank rank) const;
};

} // namespace fabricast::linpack
