#include "workloads/linpack/factorisation.hpp"

namespace fabricast::linpack {
namespace {

// LAPACK factors a block 64 columns at a time, so its products are no thicker than that.
constexpr double inner_block = 64;

enum Channel : std::int32_t {
  may_broadcast,    // the next diagonal block or panels are ready to go, or there is room for them
  diagonal_arrived, // for the ranks that form panels
  panels_arrived,   // once for each step but the last
};

op::Compute update(double m, double n, double k) {
  return {product(m, n, k, Precision::fp16, matrix_element_bytes, panel_element_bytes)};
}

/// Each column waits for the one before, which on a GPU takes a launch. Inverting both triangles doubles the flops.
op::Compute factor_diagonal(double width, bool inverts) {
  return {{KernelKind::gemm, Precision::fp32, (inverts ? 2 : 1) * 2.0 / 3 * width * width * width,
           2 * width * width * matrix_element_bytes, std::min(width, inner_block), static_cast<std::int32_t>(width)}};
}

/// A triangular solve in place, or an FP16 product with the inverse, and a copy of the result in FP16.
op::Compute form_panels(double length, double width, bool inverts) {
  const double bytes = length * width * (3 * matrix_element_bytes + panel_element_bytes);
  return {{KernelKind::gemm, inverts ? Precision::fp16 : Precision::fp32, (inverts ? 2 : 1) * length * width * width,
           bytes, std::min(length, width)}};
}

/// Brings block row and column k up to date with `pending` columns of earlier panels, and forms the new panels.
Stream<Operation> panel_work(Step step, std::int64_t pending, bool last, bool inverts) {
  if (step.has_diagonal()) {
    if (pending > 0) {
      co_yield update(step.width, step.width, pending);
    }
    co_yield factor_diagonal(step.width, inverts && !last);
  }
  if (last) {
    co_return;
  }
  co_yield op::Signal{may_broadcast};
  if (pending > 0 && step.panel_length() > 0) {
    co_yield update(step.panel_length(), step.width, pending);
  }
  if (!step.has_diagonal()) {
    co_yield op::Await{diagonal_arrived};
  }
  if (step.panel_length() > 0) {
    co_yield form_panels(step.panel_length(), step.width, inverts);
  }
}

bool moves_data(const op::Collective& broadcast) {
  return broadcast.bytes > 0 && broadcast.communicator->members.size() > 1;
}

} // namespace

Stream<Operation> Factorisation::operations(Rank rank, int lane) const {
  return lane == 0 ? computation(rank) : broadcasts(rank);
}

Stream<Operation> Factorisation::computation(Rank rank) const {
  const int depth = problem_.depth;
  const Cell cell = schedule_.matrix().cell_of(rank);
  const std::int64_t last = schedule_.steps() - 1;
  std::int64_t arrived = 0; // steps whose panels are here
  for (std::int64_t k = 0; k <= last; ++k) {
    const Step step = schedule_.step(cell, k);
    if (step.forms_panels() || k == last) {
      for (; arrived < k; ++arrived) {
        co_yield op::Await{panels_arrived};
      }
      const std::int64_t pending = std::min<std::int64_t>(k, depth) * problem_.nb;
      co_yield panel_work(step, pending, k == last, habits_.inverts);
    }
    if (k == last) {
      break;
    }
    co_yield op::Signal{may_broadcast};
    for (; arrived <= k - depth; ++arrived) {
      co_yield op::Await{panels_arrived};
    }
    if (k >= depth && step.rows > 0 && step.columns > 0) {
      co_yield update(step.rows, step.columns, problem_.nb);
    }
  }
}

Stream<Operation> Factorisation::broadcasts(Rank rank) const {
  const Cell cell = schedule_.matrix().cell_of(rank);
  op::Collective along_row{.kind = CollectiveKind::bcast,
                           .communicator = cell.along_row,
                           .position = cell.column,
                           .algorithm = problem_.broadcast_algorithm(),
                           .chunk_bytes = problem_.chunk_bytes};
  op::Collective down_column = along_row;
  down_column.communicator = cell.down_column;
  down_column.position = cell.row;
  for (const op::Collective* line : {&along_row, &down_column}) {
    if (op::Collective first_use = *line; habits_.connects) {
      first_use.connects = true;
      co_yield first_use;
    }
  }
  for (std::int64_t k = 0; k + 1 < schedule_.steps(); ++k) {
    const Step step = schedule_.step(cell, k);
    along_row.root = step.owner_column;
    down_column.root = step.owner_row;
    if (step.forms_panels()) {
      along_row.bytes = down_column.bytes = step.width * step.width * matrix_element_bytes;
      co_yield op::Await{may_broadcast};
      if (step.forms_l && moves_data(down_column)) {
        co_yield down_column;
      }
      if (step.forms_u && moves_data(along_row)) {
        co_yield along_row;
      }
      if (!step.has_diagonal()) {
        co_yield op::Signal{diagonal_arrived};
      }
    }
    along_row.bytes = step.rows * step.width * panel_element_bytes;
    down_column.bytes = step.columns * step.width * panel_element_bytes;
    co_yield op::Await{may_broadcast};
    if (moves_data(along_row)) {
      co_yield along_row;
    }
    if (moves_data(down_column)) {
      co_yield down_column;
    }
    co_yield op::Signal{panels_arrived};
  }
}

} // namespace fabricast::linpack
