#pragma once

#include <algorithm>

#include "workloads/grid.hpp"

namespace fabricast::linpack {

enum class Order { row, column };

/// The rows, or the columns, of the matrix in blocks, dealt in turn to the rows or columns of the grid.
struct Deal {
  std::int64_t n = 1;
  std::int64_t nb = 1;
  Rank hands = 1;

  std::int64_t blocks() const { return (n + nb - 1) / nb; }
  /// The first element of a block; `n` from the end on.
  std::int64_t start(std::int64_t block) const { return std::min(n, block * nb); }
  /// The last block may be narrower.
  std::int64_t width(std::int64_t block) const { return start(block + 1) - start(block); }
  Rank owner(std::int64_t block) const { return static_cast<Rank>(block % hands); }

  /// How many elements `hand` holds in the blocks before `block`.
  std::int64_t held_before(Rank hand, std::int64_t block) const;
  std::int64_t held(Rank hand) const { return held_before(hand, blocks()); }
};

/// One rank's place in the grid.
struct Cell {
  Rank row = 0, column = 0;
  const Communicator* along_row = nullptr;   // its position there is `column`
  const Communicator* down_column = nullptr; // its position there is `row`
};

/// An n x n matrix in blocks of nb, dealt cyclically over P x Q ranks.
class Matrix {
public:
  Matrix(std::int64_t n, std::int64_t nb, Grid grid, Order order);

  const Deal& rows() const { return rows_; }
  const Deal& columns() const { return columns_; }
  Cell cell_of(Rank rank) const;
  Rank rank_at(Rank row, Rank column) const;

private:
  Deal rows_, columns_;
  Order order_;
  GridLines lines_;
};

} // namespace fabricast::linpack
