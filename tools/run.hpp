#pragma once

#include "sim/replay.hpp"
#include "tools/result.hpp"

namespace fabricast {

/// Refuses options that the workload does not take, and values that their declarations do not allow.
void check_job(const Job& job);

/// Also refuses a series.
void check_single_job(const Job& job);

Resources resources_of(const Allocation& allocation);

/// The options under which a plan runs. One that stages its messages on the host changes the allocation's library too.
Options prepare_library(Options options, const Plan& plan, Allocation& allocation);

/// What a workload's own options say about the number of ranks.
RankWish wish_of(const Workload& workload, const Options& options);

/// Predicts a job, in a worker process of its own; the observers are called there. Throws InputError.
Result run(const Job& job, const ReplayObservers& observers = {});

/// The same on a platform that is already open, for a worker that serves many jobs.
Result predict(const Job& job, const Platform& platform, const ReplayObservers& observers = {});

/// The same for a plan that is made and placed.
Result predict(const Job& job, const Workload& workload, const Plan& plan, const PlacedJob& placed,
               const ReplayObservers& observers);

} // namespace fabricast
