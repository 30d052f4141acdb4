#pragma once

#include "workloads/linpack/matrix.hpp"

namespace fabricast::linpack {

/// One step of LU as one rank sees it.
struct Step {
  std::int64_t width = 0;
  std::int64_t rows = 0, columns = 0; // that it holds below and right of the diagonal block
  Rank owner_row = 0, owner_column = 0;
  bool forms_l = false, forms_u = false; // it is in the owner column; in the owner row

  bool has_diagonal() const { return forms_l && forms_u; }
  bool forms_panels() const { return forms_l || forms_u; }
  /// The long sides of the panels that it forms, together.
  std::int64_t panel_length() const { return (forms_l ? rows : 0) + (forms_u ? columns : 0); }
};

/// The steps of LU that a program runs: one for each block, or fewer, evenly spaced. Either way the owners move on by
/// one at each step, so the pipelines and the imbalance between ranks are those of the whole run.
class Schedule {
public:
  Schedule(const Matrix& matrix, std::int64_t steps) : matrix_(&matrix), steps_(steps) {}

  const Matrix& matrix() const { return *matrix_; }
  std::int64_t steps() const { return steps_; }
  Step step(const Cell& cell, std::int64_t k) const;

private:
  const Matrix* matrix_;
  std::int64_t steps_;
};

/// An m x n piece of the matrix, less the product of two panels that are k thick.
Kernel product(double m, double n, double k, Precision precision, Bytes matrix_bytes, Bytes panel_bytes);

} // namespace fabricast::linpack
