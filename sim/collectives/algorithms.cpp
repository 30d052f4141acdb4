#include "sim/collectives/algorithms.hpp"

#include <algorithm>

namespace fabricast {
namespace {

/// The last algorithm of gather, scatter and alltoall passes on other ranks' blocks, so it needs them to be equal.
template <Algorithms (*equal_blocks)()>
Algorithms for_unequal_blocks() {
  return equal_blocks().first(equal_blocks().size() - 1);
}

} // namespace

Algorithms algorithms_for(CollectiveKind kind) {
  constexpr std::array tables = {barrier_algorithms,
                                 bcast_algorithms,
                                 reduce_algorithms,
                                 allreduce_algorithms,
                                 scan_algorithms,
                                 gather_algorithms,
                                 for_unequal_blocks<gather_algorithms>,
                                 scatter_algorithms,
                                 for_unequal_blocks<scatter_algorithms>,
                                 reduce_scatter_algorithms,
                                 allgather_algorithms,
                                 allgather_algorithms,
                                 alltoall_algorithms,
                                 for_unequal_blocks<alltoall_algorithms>};
  static_assert(tables.size() == collective_names.size());
  return tables[static_cast<std::size_t>(kind)]();
}

const Algorithm* find_algorithm(Algorithms algorithms, std::string_view name) {
  const auto found = std::ranges::find(algorithms, name, &Algorithm::name);
  return found == algorithms.end() ? nullptr : &*found;
}

} // namespace fabricast
