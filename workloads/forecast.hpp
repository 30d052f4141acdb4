#pragma once

#include "workloads/workload.hpp"

namespace fabricast {

/// Refuses a job that would pass the limits on messages, in all or in flight, with the algorithms that its library
/// picks. It judges by what a few ranks do, and needs the allocation's seats but not its links.
void check_forecast(const Plan& plan, const Allocation& allocation, const Options& options);

} // namespace fabricast
