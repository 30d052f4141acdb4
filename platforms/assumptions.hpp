#pragma once

#include <map>

#include "platforms/machine.hpp"

namespace fabricast {

/// The assumed values that can bear on a job on `classes`: those of the hardware that its allocation uses.
std::vector<Assumption> job_assumptions(const Machine& machine, const std::vector<int>& classes,
                                        const Allocation& allocation, const Options& options);

/// Those of the CPU cores, for a job on GPUs that also computes on them.
std::vector<Assumption> host_assumptions(const Machine& machine, const std::vector<int>& classes,
                                         const Allocation& allocation);

/// The assumed values of `classes`, whatever runs on them.
std::vector<Assumption> machine_assumptions(const Machine& machine, const std::vector<int>& classes);

/// The `mpi.*` and `nccl.*` values that the machine gives.
std::map<std::string, std::string> library_settings_of(const Machine& machine);

} // namespace fabricast
