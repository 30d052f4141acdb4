#pragma once

#include "sim/replay.hpp"
#include "workloads/workload.hpp"

namespace fabricast {

/// Replays a microbenchmark. The times that come back are those of one operation in a steady loop; the messages and
/// bytes are all that were simulated.
Outcome replay_loop(const Program& program, const Loop& loop, const Allocation& allocation, const Options& options,
                    const ReplayObservers& observers);

/// Replays two samples of a long run, and extends what they give to the whole.
Outcome replay_samples(const Samples& samples, const Allocation& allocation, const Options& options,
                       const ReplayObservers& observers);

/// For the part of a larger piece of work that goes from `start` to `start + length`, out of `whole`.
ReplayObservers for_part(ReplayObservers observers, double start, double length, double whole);

} // namespace fabricast
