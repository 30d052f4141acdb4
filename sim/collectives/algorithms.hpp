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

inline constexpr std::array<std::string_view, 7> collective_names = {"barrier",   "bcast",    "reduce",   "allreduce",
                                                                     "allgather", "alltoall", "alltoallv"};

inline std::string_view name_of(CollectiveKind kind) {
  return collective_names[static_cast<std::size_t>(kind)];
}

std::span<const Algorithm> algorithms_for(CollectiveKind kind);
/// Null if there is none of that name.
const Algorithm* find_algorithm(CollectiveKind kind, std::string_view name);

// One file for each; `algorithms_for` gathers them.
std::span<const Algorithm> barrier_algorithms();
std::span<const Algorithm> bcast_algorithms();
std::span<const Algorithm> reduce_algorithms();
std::span<const Algorithm> allreduce_algorithms();
std::span<const Algorithm> allgather_algorithms();
std::span<const Algorithm> alltoall_algorithms();
std::span<const Algorithm> alltoallv_algorithms();

} // namespace fabricast
