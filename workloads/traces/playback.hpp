#pragma once

#include "workloads/traces/trace.hpp"

namespace fabricast::traces {

/// The label of the op::Lap at the end of a rank. The others carry the Activity that begins.
inline constexpr std::int32_t last_lap = -1;

/// A trace as a plan for the replayer. `compute_scale` multiplies measured compute. `origin`, if any, is the plan of
/// the workload that the trace was written from; it only words the result. The trace outlives the plan.
std::unique_ptr<Plan> play(const Trace& trace, double compute_scale = 1, std::shared_ptr<const Plan> origin = nullptr);

} // namespace fabricast::traces
