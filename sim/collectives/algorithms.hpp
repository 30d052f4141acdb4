#pragma once

#include <span>

#include "sim/collectives/step.hpp"

namespace fabricast {

struct Algorithm {
  std::string_view name;
  Steps (*steps)(Call);
  /// Another algorithm's name for a call that this one cannot serve; else empty.
  std::string_view (*stand_in)(const Call&) = nullptr;
};

using Algorithms = std::span<const Algorithm>;

inline constexpr std::array<std::string_view, 14> collective_names = {
    "barrier", "bcast",    "reduce",         "allreduce", "scan",       "gather",   "gatherv",
    "scatter", "scatterv", "reduce-scatter", "allgather", "allgatherv", "alltoall", "alltoallv"};

inline std::string_view name_of(CollectiveKind kind) {
  return collective_names[static_cast<std::size_t>(kind)];
}

Algorithms algorithms_for(CollectiveKind kind);
/// Null if there is none of that name.
const Algorithm* find_algorithm(Algorithms algorithms, std::string_view name);

// Each is defined beside its algorithms; `algorithms_for` gathers them.
Algorithms barrier_algorithms();
Algorithms bcast_algorithms();
Algorithms reduce_algorithms();
Algorithms allreduce_algorithms();
Algorithms scan_algorithms();
Algorithms gather_algorithms();
Algorithms scatter_algorithms();
Algorithms reduce_scatter_algorithms();
Algorithms allgather_algorithms();
Algorithms alltoall_algorithms();

} // namespace fabricast
