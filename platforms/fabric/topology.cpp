#include "platforms/fabric/topology.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace fabricast {

Link FabricPlan::link(BytesPerSecond cable_rate, double width) const {
  Link made{.bandwidth = width * cable_rate, .latency = values().number("fabric.hop-latency"), .kind = Cause::fabric};
  if (width > 1) {
    made.flow_limit = cable_rate;
  }
  return made;
}

std::vector<Link> FabricPlan::cables(int count) const {
  check_cable_count(count);
  BytesPerSecond fastest = 0;
  for (const auto& [node_class, nodes] : counts) {
    fastest = std::max(fastest, machine.classes[node_class].port_rate());
  }
  return {static_cast<std::size_t>(count), link(fastest)};
}

std::string FabricPlan::values_of(std::string_view key) const {
  const Dimension dimension = find_key(key).parameter.dimension.value_or(Dimension::count);
  std::vector<std::string> texts;
  for (const auto& [node_class, nodes] : counts) {
    const std::string text = format_quantity(machine.classes[node_class].values.number(key), dimension) +
                             (dimension == Dimension::number ? ":1" : "");
    if (std::ranges::count(texts, text) == 0) {
      texts.push_back(text);
    }
  }
  return fmt::format("{}", fmt::join(texts, " or "));
}

NodeDeal::NodeDeal(const FabricPlan& plan, int usual_nodes) {
  for (const auto& [node_class, count] : plan.counts) {
    const NodeClass& node = plan.machine.classes[node_class];
    const int nodes =
        node.values.is_given("fabric.nodes-per-leaf") ? node.values.integer("fabric.nodes-per-leaf") : usual_nodes;
    shares_[node_class] = {switches_, nodes};
    switches_ += divide_up(count, nodes);
    most_nodes_ = std::max(most_nodes_, nodes);
    most_ports_ = std::max(most_ports_, nodes * node.nics);
  }
}

Port NodeDeal::port(NodeRef node, int nic) const {
  const auto [first_switch, nodes_per_switch] = shares_.at(node.node_class);
  const SwitchId at = first_switch + node.index / nodes_per_switch;
  return {at, static_cast<std::uint32_t>(at) * most_ports_ + slot_of(node, nic, nodes_per_switch)};
}

} // namespace fabricast
