#pragma once

#include "workloads/workload.hpp"

namespace fabricast {

Workload pingpong_workload();

/// One collective over all ranks, in a loop.
Workload collective_workload(CollectiveKind kind);

} // namespace fabricast
