#pragma once

#include "sim/collectives/step.hpp"

namespace fabricast {

/// MPICH's form of a barrier, bcast, reduce or allreduce across nodes: reduce inside each node, run among one leader
/// of each, and broadcast inside each node, as far as the collective needs each. The library chooses for every part.
Steps in_two_levels(CollectiveKind kind, const Call& call);

template <CollectiveKind kind>
Steps two_level(Call call) {
  return in_two_levels(kind, call);
}

} // namespace fabricast
