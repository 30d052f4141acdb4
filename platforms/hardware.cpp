#include "platforms/hardware.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "platforms/fabric/kinds.hpp"
#include "platforms/machine_allocation.hpp"
#include "platforms/node/graph.hpp"
#include "platforms/node/nic_cap.hpp"

namespace fabricast {
namespace {

struct SwitchesAndCables {
  int switches = 0;
  double cables = 0;
};

NodeHardware hardware_of(const NodeClass& node, int nodes) {
  return {node.name,
          nodes,
          nodes * node.gpus,
          nodes * node.nics,
          node.values.number("nic.bandwidth"),
          nic_cap(node, build_node_graph(node).links).value_or(0)};
}

/// A link may stand for several cables, or for part of one under a taper.
double cables_in(const Link& link) {
  return link.flow_limit == unlimited ? 1 : link.bandwidth / link.flow_limit;
}

SwitchesAndCables count_crossed(const MachineAllocation& allocation) {
  const Fabric& fabric = *allocation.fabric();
  std::vector<Fabric::Plug> plugs;
  std::set<SwitchId> switches;
  for (std::int32_t node = 0; node < allocation.nodes; ++node) {
    const NodeRef ref = allocation.node_ref(node);
    for (int nic = 0; nic < allocation.machine().classes[ref.node_class].nics; ++nic) {
      switches.insert(plugs.emplace_back(fabric.plug(ref, nic)).port.at);
    }
  }
  double ways = 0;
  for (const WayId way : fabric.ways_among(plugs)) {
    switches.insert(fabric.wiring().start_of(way));
    ways += cables_in(fabric.wiring().cable_of(way).link);
  }
  return {static_cast<int>(switches.size()), ways / 2};
}

/// A tree that fits in one pod needs no third level.
void flatten_small_tree(Machine& machine, const std::vector<int>& counts) {
  Values& values = machine.classes.front().values;
  const int rails = values.text("fabric.topology") == "fat-tree" ? 1 : machine.classes.front().nics;
  const int leaves = rails * divide_up(counts.front(), values.integer("fabric.nodes-per-leaf"));
  if (counts.size() == 1 && values.integer("fabric.levels") == 3 && leaves <= values.integer("fabric.leaves-per-pod")) {
    const Key& levels = find_key("fabric.levels");
    values.set(levels, levels.parse("2"));
  }
}

/// Builds the machine's kind of fabric again, for so many nodes of each class and no others.
SwitchesAndCables count_rebuilt(const Machine& whole, const std::map<int, int>& nodes_of_class) {
  Machine machine = whole;
  machine.faults = {};
  machine.classes.clear();
  std::vector<int> counts;
  std::map<int, int> fabrics; // the first class of each, by its number in the whole machine
  for (const auto& [node_class, nodes] : nodes_of_class) {
    NodeClass& node = machine.classes.emplace_back(whole.classes[node_class]);
    node.fabric = fabrics.try_emplace(node.fabric, static_cast<int>(counts.size())).first->second;
    counts.push_back(nodes);
  }
  flatten_small_tree(machine, counts);
  const Fabric fabric(machine, counts, 0);
  SwitchesAndCables count{fabric.switches()};
  for (const Cable& cable : fabric.wiring().cables) {
    count.cables += count.switches > 1 ? cables_in(cable.link) : 0;
  }
  return count;
}

} // namespace

std::optional<Hardware> hardware_of(const Allocation& allocation) {
  const auto* placed = dynamic_cast<const MachineAllocation*>(&allocation);
  if (placed == nullptr) {
    return std::nullopt;
  }
  std::map<int, int> nodes_of_class;
  for (std::int32_t node = 0; node < placed->nodes; ++node) {
    ++nodes_of_class[placed->node_ref(node).node_class];
  }
  Hardware hardware;
  int nics = 0;
  bool has_fixed_shape = false;
  for (const auto& [node_class, nodes] : nodes_of_class) {
    const NodeClass& node = placed->machine().classes[node_class];
    nics += hardware.classes.emplace_back(hardware_of(node, nodes)).nics;
    has_fixed_shape = has_fixed_shape || kind_of(node).count_nodes != nullptr;
  }
  if (placed->nodes > 1) {
    const auto [switches, cables] =
        has_fixed_shape ? count_crossed(*placed) : count_rebuilt(placed->machine(), nodes_of_class);
    const int trunks = static_cast<int>(std::ceil(cables * (1 - 1e-9)));
    hardware.switches = switches;
    hardware.cables = nics + trunks;
    hardware.ports = nics + 2 * trunks;
  }
  return hardware;
}

} // namespace fabricast
