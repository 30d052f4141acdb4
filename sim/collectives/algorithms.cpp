#include "sim/collectives/algorithms.hpp"

#include <algorithm>

#include "sim/errors.hpp"

namespace fabricast {

std::span<const Algorithm> algorithms_for(CollectiveKind kind) {
  constexpr std::array tables = {barrier_algorithms,   bcast_algorithms,    reduce_algorithms,   allreduce_algorithms,
                                 allgather_algorithms, alltoall_algorithms, alltoallv_algorithms};
  static_assert(tables.size() == collective_names.size());
  return tables[static_cast<std::size_t>(kind)]();
}

const Algorithm* find_algorithm(CollectiveKind kind, std::string_view name) {
  const std::span<const Algorithm> algorithms = algorithms_for(kind);
  const auto found = std::ranges::find(algorithms, name, &Algorithm::name);
  return found == algorithms.end() ? nullptr : &*found;
}

Steps in_turn(Steps first, Steps second) {
  while (const Step* step = first.next()) {
    co_yield *step;
  }
  while (const Step* step = second.next()) {
    co_yield *step;
  }
}

} // namespace fabricast
