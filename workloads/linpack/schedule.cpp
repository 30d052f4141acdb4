#include "workloads/linpack/schedule.hpp"

#include <cmath>

namespace fabricast::linpack {

Step Schedule::step(const Cell& cell, std::int64_t k) const {
  const Deal& rows = matrix_->rows();
  const Deal& columns = matrix_->columns();
  // A step stands for the middle of its stretch of the run. What was skipped is taken evenly from all ranks.
  const double skipped = (k + 0.5) * (rows.blocks() - steps_) / steps_ * rows.nb;
  const auto left = [&](const Deal& deal, Rank hand) {
    return std::max<std::int64_t>(0,
                                  deal.held(hand) - deal.held_before(hand, k + 1) - std::llround(skipped / deal.hands));
  };
  return {.width = rows.width(k),
          .rows = left(rows, cell.row),
          .columns = left(columns, cell.column),
          .owner_row = rows.owner(k),
          .owner_column = columns.owner(k),
          .forms_l = cell.column == columns.owner(k),
          .forms_u = cell.row == rows.owner(k)};
}

Kernel product(double m, double n, double k, Precision precision, Bytes matrix_bytes, Bytes panel_bytes) {
  return {KernelKind::gemm, precision, 2 * m * n * k, 2 * m * n * matrix_bytes + (m + n) * k * panel_bytes,
          std::min({m, n, k})};
}

} // namespace fabricast::linpack
