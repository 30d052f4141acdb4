#pragma once

#include <map>
#include <string>
#include <vector>

#include "platforms/fabric/wiring.hpp"
#include "platforms/machine.hpp"

namespace fabricast {

enum class Routing { by_destination, adaptive, hashed }; // in the order of fabric.routing

/// Where a NIC is plugged in.
struct Port {
  SwitchId at = 0;
  std::uint32_t number = 0; // consecutive on a switch, and from one switch to the next
};

/// The shape of one fabric, and its rule for routes. Its constructor adds it to the machine's wiring.
class Topology {
public:
  virtual ~Topology() = default;

  virtual Port port(NodeRef node, int nic) const = 0;
  /// The switch that is cabled to the machine's other fabrics.
  virtual SwitchId gateway() const = 0;
  /// Between different switches. `pick` chooses among equal paths: it is `to.number` for static routing, and otherwise
  /// scattered. The rule may ignore dead cables.
  virtual void append_route(SwitchId from, Port to, std::uint32_t pick, std::vector<WayId>& route) const = 0;
  /// Marks the switches that routes among `ends` may cross, and `ends` themselves, which are in order.
  virtual void mark_crossed(const std::vector<SwitchId>& ends, std::vector<bool>& crossed) const = 0;

  virtual int switches() const = 0;
  virtual std::string describe() const = 0;
};

/// What a topology is built from.
struct FabricPlan {
  const Machine& machine;
  std::map<int, int> counts; // nodes, for each class on the fabric
  std::string prefix;        // keeps the names of switches apart on a machine with several fabrics

  /// Those that belong to the whole fabric.
  const Values& values() const { return machine.classes[counts.begin()->first].values; }
  bool is_adaptive() const { return values().choice<Routing>("fabric.routing") == Routing::adaptive; }
  /// A link `width` cables wide, on which no flow exceeds one cable.
  Link link(BytesPerSecond cable_rate, double width = 1) const;
  /// `count` cables at the rate of the fastest NIC.
  std::vector<Link> cables(int count) const;
  /// The distinct values that the classes give to a key, as "18 or 9".
  std::string values_of(std::string_view key) const;
};

/// Deals nodes to consecutive switches. Each class starts a switch of its own, which takes all of a node's NICs.
class NodeDeal {
public:
  /// `usual_nodes` on a switch, where a class does not give fabric.nodes-per-leaf.
  NodeDeal(const FabricPlan& plan, int usual_nodes);

  int switches() const { return switches_; }
  int most_nodes() const { return most_nodes_; }
  int most_ports() const { return most_ports_; }
  /// Its switch is counted from the first one dealt.
  Port port(NodeRef node, int nic) const;

private:
  struct Share {
    int first_switch = 0;
    int nodes_per_switch = 1;
  };
  std::map<int, Share> shares_; // by class
  int switches_ = 0, most_nodes_ = 0, most_ports_ = 0;
};

/// The number of a NIC's port on its switch. Each rail's ports are consecutive, so that a job on one NIC of each node
/// still spreads over the cables.
inline int slot_of(NodeRef node, int nic, int nodes_per_switch) {
  return nic * nodes_per_switch + node.index % nodes_per_switch;
}

} // namespace fabricast
