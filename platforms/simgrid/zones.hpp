#pragma once

#include "platforms/machine_allocation.hpp"

namespace fabricast {

/// Some hosts of an allocation as nested SimGrid zones, with its routes. If the XML would be too large, it throws an
/// InputError that says why, as "it needs ...".
std::string simgrid_zones(const MachineAllocation& allocation, const std::vector<EndpointId>& hosts,
                          std::size_t most_elements);

} // namespace fabricast
