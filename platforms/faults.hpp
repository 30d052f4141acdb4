#pragma once

#include "platforms/fabric/wiring.hpp"
#include "platforms/node/graph.hpp"

namespace fabricast {

/// Reads the fault.* values. All names are checked but those of fabric cables, which may depend on the job's size.
Faults read_faults(const Machine& machine);

/// Slows and kills cables, both ways. Throws InputError with the nearest name.
void damage_cables(const Machine& machine, Wiring& wiring);

/// Slows the links of a node both ways, and removes the edges of dead ones.
void damage_node(const std::vector<LinkFault>& faults, NodeGraph& graph);

/// "node-3.nic0.out, node.leaf1.up0": the dead ones among `faults`, each after `prefix`.
std::string dead_among(const std::vector<LinkFault>& faults, const std::string& prefix = "");

} // namespace fabricast
