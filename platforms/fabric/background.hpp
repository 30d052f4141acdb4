#pragma once

#include "platforms/fabric/fabric.hpp"

namespace fabricast {

/// The nodes of the background job, in order; none if it has no load. A class with as many nodes as asked for has none
/// free, so there a node stands for a further one beside it, on the same switch.
std::vector<NodeRef> background_nodes(const Machine& machine, const std::vector<int>& counts,
                                      const std::vector<NodeRef>& job, std::uint64_t seed);

/// Routes the traffic among `nodes`, and takes what it uses from the fabric's channels.
void load_with_background(const Machine& machine, const std::vector<NodeRef>& nodes, std::uint64_t seed,
                          Fabric& fabric);

} // namespace fabricast
