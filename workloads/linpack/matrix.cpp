#include "workloads/linpack/matrix.hpp"

namespace fabricast::linpack {

std::int64_t Deal::held_before(Rank hand, std::int64_t block) const {
  const std::int64_t round = nb * hands;
  const std::int64_t elements = start(block);
  return elements / round * nb + std::clamp<std::int64_t>(elements % round - hand * nb, 0, nb);
}

Matrix::Matrix(std::int64_t n, std::int64_t nb, Grid grid, Order order)
    : rows_{n, nb, grid.a},
      columns_{n, nb, grid.b},
      order_(order),
      lines_(order == Order::row ? Grid{grid.b, grid.a} : grid) {}

Cell Matrix::cell_of(Rank rank) const {
  if (order_ == Order::row) {
    return {rank / columns_.hands, rank % columns_.hands, &lines_.consecutive(rank), &lines_.strided(rank)};
  }
  return {rank % rows_.hands, rank / rows_.hands, &lines_.strided(rank), &lines_.consecutive(rank)};
}

Rank Matrix::rank_at(Rank row, Rank column) const {
  return order_ == Order::row ? row * columns_.hands + column : column * rows_.hands + row;
}

} // namespace fabricast::linpack
