#pragma once

#include "sim/replay.hpp"
#include "workloads/workload.hpp"

namespace fabricast {

/// Replays a microbenchmark. The times that come back are those of one operation in a steady loop; the messages and
/// bytes are all that were simulated.
Outcome replay_loop(const Program& program, const Loop& loop, const Allocation& allocation, const Options& options,
                    const ReplayObservers& observers);

} // namespace fabricast
