#include "workloads/linpack/refinement.hpp"

#include "workloads/linpack/factorisation.hpp"

namespace fabricast::linpack {
namespace {

constexpr Bytes vector_element_bytes = 8;
// The FP64 matrix is not stored. Making an element again is a multiply and an add of the congruential generator, a
// conversion and a scaling.
constexpr double generator_flops = 4;

constexpr Group sends = 0;
constexpr Group receives = 1;

/// A vector times this many elements of the stored factors.
op::Compute apply_factors(double elements, Bytes element_bytes) {
  return {{KernelKind::stream, Precision::fp64, 2 * elements, elements * element_bytes}};
}

/// One link of the chain of a triangular solve: take a piece of the vector, work on it and pass the result on.
struct Relay {
  std::optional<Rank> from, to;
  double elements = 0;
};

Stream<Operation> relay(Rank rank, Relay link, std::int64_t length, Bytes element_bytes) {
  if (link.from && link.from != rank) {
    co_yield op::Receive{.from = *link.from, .group = receives};
    co_yield op::Wait{receives};
  }
  co_yield apply_factors(link.elements, element_bytes);
  if (link.to && link.to != rank) {
    co_yield op::Send{.to = *link.to, .bytes = length * vector_element_bytes, .group = sends};
  }
}

} // namespace

// Only the chain that sets the pace is sent: from each diagonal block to the next block of its column, and from
// there to the next diagonal block. The rest of the column is worked on behind it.
Stream<Operation> triangular_solve(const Matrix& matrix, Rank rank, int way, Bytes element_bytes) {
  const Deal& rows = matrix.rows();
  const Cell cell = matrix.cell_of(rank);
  const auto holder = [&](std::int64_t row, std::int64_t column) {
    const bool inside = std::min(row, column) >= 0 && std::max(row, column) < rows.blocks();
    return inside ? std::optional(matrix.rank_at(rows.owner(row), matrix.columns().owner(column))) : std::nullopt;
  };
  const Rank stride = matrix.columns().hands;
  const std::int64_t own_blocks = (rows.blocks() - cell.column + stride - 1) / stride;
  for (std::int64_t done = 0; done < own_blocks; ++done) {
    const std::int64_t k = cell.column + stride * (way > 0 ? done : own_blocks - 1 - done);
    const std::int64_t width = rows.width(k);
    std::int64_t rest =
        way > 0 ? rows.held(cell.row) - rows.held_before(cell.row, k + 1) : rows.held_before(cell.row, k);
    for (std::int64_t row = k; row != k + way + way; row += way) {
      if (holder(row, k) != rank) {
        continue;
      }
      const std::int64_t height = rows.width(row);
      const Relay link = row == k ? Relay{holder(k, k - way), holder(k + way, k), 0.5 * width * width}
                                  : Relay{holder(k, k), holder(row, row), 1.0 * height * width};
      rest -= row == k ? 0 : height;
      co_yield relay(rank, link, height, element_bytes);
    }
    if (rest > 0) {
      co_yield apply_factors(1.0 * rest * width, element_bytes);
    }
  }
  co_yield op::Wait{sends};
}

Stream<Operation> refinement_pass(const Matrix& matrix, Rank rank) {
  for (int way = 1; way >= -1; way -= 2) {
    co_yield triangular_solve(matrix, rank, way, matrix_element_bytes);
  }
  const Cell cell = matrix.cell_of(rank);
  const std::int64_t rows = matrix.rows().held(cell.row);
  const std::int64_t columns = matrix.columns().held(cell.column);
  co_yield op::Compute{{KernelKind::stream, Precision::fp64, (2 + generator_flops) * rows * columns,
                        1.0 * (rows + columns) * vector_element_bytes}};
  if (matrix.columns().hands > 1 && rows > 0) {
    co_yield op::Collective{CollectiveKind::allreduce, cell.along_row, cell.column, 0, rows * vector_element_bytes};
  }
  if (matrix.rows().hands > 1) {
    co_yield op::Collective{CollectiveKind::allreduce, cell.down_column, cell.row, 0, vector_element_bytes};
  }
}

} // namespace fabricast::linpack
