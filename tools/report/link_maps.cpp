#include "tools/report/link_maps.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <unordered_map>

#include <fmt/format.h>

#include "platforms/machine_allocation.hpp"

namespace fabricast::report {
namespace {

constexpr std::size_t most_node_maps = 16;
constexpr std::size_t most_node_boxes = 128;
constexpr std::size_t most_switch_boxes = 32; // on one level
constexpr std::size_t most_separate_cables = 400;

/// By VertexKind.
constexpr std::string_view vertex_kinds[] = {"memory", "gpu", "port", "socket", "bridge", "switch", "nvswitch", "nic"};

class Loads {
public:
  explicit Loads(const std::vector<LinkLoad>& loads) {
    by_name_.reserve(loads.size());
    for (const LinkLoad& load : loads) {
      by_name_.emplace(load.name, &load);
    }
  }

  Load of(const std::string& name, const Link& link) const {
    const auto found = by_name_.find(name);
    const LinkLoad load = found != by_name_.end() ? *found->second : LinkLoad{.bandwidth = link.bandwidth};
    return {name, load.bytes, load.bandwidth, load.utilisation, 1, load.utilisation};
  }

private:
  std::unordered_map<std::string_view, const LinkLoad*> by_name_;
};

/// Each node's graph, with its loads.
class NodeMaps {
public:
  NodeMaps(const MachineAllocation& allocation, const Loads& loads) : allocation_(allocation), loads_(loads) {
    for (std::int32_t node = 0; node < allocation.nodes; ++node) {
      if (const int node_class = allocation.node_ref(node).node_class; !graphs_.contains(node_class)) {
        graphs_.emplace(node_class, build_node_graph(allocation.machine().classes[node_class]));
      }
    }
  }

  /// `loads` come busiest first. The name of a node's link is that of the node, a dot and more.
  std::vector<LinkMap> busiest(const std::vector<LinkLoad>& loads) const {
    std::unordered_map<std::string, std::int32_t> unshown;
    for (std::int32_t node = 0; node < allocation_.nodes; ++node) {
      unshown.emplace(allocation_.node_name(node), node);
    }
    std::vector<LinkMap> maps;
    for (auto load = loads.begin(); load != loads.end() && maps.size() < most_node_maps; ++load) {
      std::string prefix = load->kind == Cause::fabric ? "" : load->name;
      while (prefix.find('.') != std::string::npos) {
        prefix.erase(prefix.rfind('.'));
        if (auto node = unshown.extract(prefix)) {
          maps.push_back(map_of(node.mapped()));
        }
      }
    }
    return maps;
  }

  /// From the node to its switch.
  Wire cable_of(std::int32_t node, int nic) const {
    const NodeGraph& graph = graph_of(node);
    Wire wire{.kind = std::string(name_of(Cause::nic))};
    for (const Edge& edge : graph.edges) {
      if (edge.to == graph.ports[nic] || edge.from == graph.ports[nic]) {
        (edge.to == graph.ports[nic] ? wire.forward : wire.backward) = load_on(node, edge);
      }
    }
    return wire;
  }

private:
  const NodeGraph& graph_of(std::int32_t node) const { return graphs_.at(allocation_.node_ref(node).node_class); }

  Load load_on(std::int32_t node, const Edge& edge) const {
    if (!edge.link) {
      return {};
    }
    const Hop& hop = graph_of(node).links[*edge.link];
    return loads_.of(allocation_.node_name(node) + "." + hop.name, hop.link);
  }

  LinkMap map_of(std::int32_t node) const {
    const NodeGraph& graph = graph_of(node);
    LinkMap map{allocation_.node_name(node)};
    for (const Vertex& vertex : graph.vertices) {
      map.boxes.push_back({vertex.name, std::string(vertex_kinds[static_cast<std::size_t>(vertex.kind)])});
    }
    std::map<std::pair<int, int>, Wire> wires;
    for (const Edge& edge : graph.edges) {
      const auto [low, high] = std::minmax(edge.from, edge.to);
      Wire& wire = wires.try_emplace({low, high}, Wire{low, high}).first->second;
      wire.kind = name_of(edge.link ? graph.links[*edge.link].link.kind : Cause::pcie);
      (edge.from == low ? wire.forward : wire.backward) = load_on(node, edge);
    }
    for (auto& [ends, wire] : wires) {
      map.wires.push_back(std::move(wire));
    }
    return map;
  }

  const MachineAllocation& allocation_;
  const Loads& loads_;
  std::map<int, NodeGraph> graphs_; // by class
};

/// The job's nodes, and the switches and cables that its routes may take.
class FabricMap {
public:
  FabricMap(const MachineAllocation& allocation, const Loads& loads, const NodeMaps& nodes)
      : allocation_(allocation), fabric_(*allocation.fabric()), wiring_(fabric_.wiring()) {
    for (const Endpoint& endpoint : allocation.endpoints) {
      plugs_.try_emplace({endpoint.node, endpoint.nic}, fabric_.plug(allocation.node_ref(endpoint.node), endpoint.nic));
    }
    std::vector<Fabric::Plug> plugs;
    std::ranges::transform(plugs_, std::back_inserter(plugs), [](const auto& entry) { return entry.second; });
    std::vector<WayId> ways = fabric_.ways_among(plugs);
    std::erase_if(ways, [](WayId way) { return way % 2 == 1; });

    add_nodes();
    add_switches(ways);
    for (const auto& [nic, plug] : plugs_) {
      add_wire(nodes.cable_of(nic.first, nic.second), box_of_node_[nic.first], box_of_switch_[plug.port.at], 0);
    }
    for (const WayId way : ways) {
      const Wire wire{0, 0, std::string(name_of(Cause::fabric)), load_on(way, loads), load_on(way + 1, loads)};
      // Cables that adaptive routing pools have one load, so they stay one wire.
      const bool is_apart = ways.size() <= most_separate_cables && fabric_.channels_of(way)[0] == way;
      add_wire(wire, box_of_switch_[wiring_.start_of(way)], box_of_switch_[wiring_.end_of(way)], is_apart ? way : -1);
    }
  }

  LinkMap map;

private:
  /// One box for each, or for each run of consecutive ones if there are more than `most`.
  template <class Name>
  void add_boxes(const std::vector<std::int32_t>& members, std::size_t most, const Box& like, Name name_of_member,
                 std::vector<int>& box_of) {
    const std::size_t size = divide_up(members.size(), most);
    for (std::size_t first = 0; first < members.size(); first += size) {
      const auto group = std::span(members).subspan(first, std::min(size, members.size() - first));
      for (const std::int32_t member : group) {
        box_of[member] = static_cast<int>(map.boxes.size());
      }
      const std::string last = group.size() > 1 ? " to " + name_of_member(group.back()) : "";
      map.boxes.push_back(
          {name_of_member(group.front()) + last, like.kind, like.level, static_cast<int>(group.size())});
    }
  }

  void add_nodes() {
    std::vector<std::int32_t> nodes(allocation_.nodes);
    std::iota(nodes.begin(), nodes.end(), 0);
    std::vector<std::pair<SwitchId, NodeRef>> places(nodes.size()); // with rails, by the last one's switch
    for (const auto& [nic, plug] : plugs_) {
      places[nic.first] = {plug.port.at, allocation_.node_ref(nic.first)};
    }
    std::ranges::sort(nodes, {}, [&](std::int32_t node) { return places[node]; });
    box_of_node_.resize(nodes.size());
    add_boxes(
        nodes, most_node_boxes, {.kind = "node"}, [&](std::int32_t node) { return allocation_.node_name(node); },
        box_of_node_);
  }

  void add_switches(const std::vector<WayId>& ways) {
    std::set<SwitchId> shown;
    for (const auto& [nic, plug] : plugs_) {
      shown.insert(plug.port.at);
    }
    const std::vector<int> hops = ShortestPaths(wiring_).hops_from({shown.begin(), shown.end()});
    for (const WayId way : ways) {
      shown.insert({wiring_.start_of(way), wiring_.end_of(way)});
    }
    std::map<int, std::vector<SwitchId>> levels;
    for (const SwitchId at : shown) {
      levels[hops[at]].push_back(at);
    }
    box_of_switch_.resize(wiring_.switches.size());
    int level = 0;
    for (const auto& [distance, switches] : levels) {
      add_boxes(
          switches, most_switch_boxes, {.kind = "switch", .level = ++level},
          [&](SwitchId at) { return wiring_.switches[at]; }, box_of_switch_);
    }
  }

  /// Of a cable that counts in two pools, the fuller one.
  Load load_on(WayId way, const Loads& loads) const {
    Load most;
    for (const Fabric::ChannelId channel : fabric_.channels_of(way)) {
      if (channel != Fabric::no_channel) {
        const Load load = loads.of(fabric_.channel_name(channel), fabric_.channels[channel]);
        most = most.links == 0 || load.utilisation > most.utilisation ? load : most;
      }
    }
    return most;
  }

  /// Wires between the same boxes are gathered into one, unless their strands differ.
  void add_wire(Wire wire, int from, int to, int strand) {
    if (from > to) {
      std::swap(from, to);
      std::swap(wire.forward, wire.backward);
    }
    const auto [entry, is_new] = wire_at_.try_emplace({from, to, strand}, map.wires.size());
    if (is_new) {
      map.wires.push_back({from, to, wire.kind});
    }
    map.wires[entry->second].forward.add(wire.forward);
    map.wires[entry->second].backward.add(wire.backward);
  }

  const MachineAllocation& allocation_;
  const Fabric& fabric_;
  const Wiring& wiring_;
  std::map<std::pair<std::int32_t, int>, Fabric::Plug> plugs_; // by node and NIC
  std::vector<int> box_of_node_, box_of_switch_;
  std::map<std::tuple<int, int, int>, std::size_t> wire_at_;
};

} // namespace

void Load::add(const Load& other) {
  const int all = links + other.links;
  const double mean = (mean_utilisation * links + other.mean_utilisation * other.links) / std::max(1, all);
  if (links == 0 || other.utilisation > utilisation) {
    *this = other;
  }
  links = all;
  mean_utilisation = mean;
}

LinkMaps map_links(const Allocation& allocation, const std::vector<LinkLoad>& loads) {
  const auto* machine = dynamic_cast<const MachineAllocation*>(&allocation);
  if (machine == nullptr) {
    return {};
  }
  const Loads by_name(loads);
  const NodeMaps nodes(*machine, by_name);
  return {nodes.busiest(loads), allocation.nodes > 1 ? FabricMap(*machine, by_name, nodes).map : LinkMap{}};
}

std::string node_name(const Allocation& allocation, std::int32_t node) {
  const auto* machine = dynamic_cast<const MachineAllocation*>(&allocation);
  return machine != nullptr ? machine->node_name(node) : fmt::format("node {}", node);
}

} // namespace fabricast::report
