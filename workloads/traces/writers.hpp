#pragma once

#include "workloads/traces/text_output.hpp"
#include "workloads/workload.hpp"

namespace fabricast::traces {

/// Writes all that `run` would simulate for the plan, and how it would turn that into a result.
void write_native(const Plan& plan, std::string_view workload, Device device, TextOutput& output);

/// Writes one file of actions for all ranks. `options` name the library and algorithm by which the collectives that
/// SimGrid cannot replay become messages.
void write_simgrid(const Program& program, const Allocation& allocation, const Options& options, TextOutput& output);

} // namespace fabricast::traces
