#include <algorithm>
#include <cmath>

#include "platforms/fabric/kinds.hpp"
#include "sim/errors.hpp"

namespace fabricast {
namespace {

/// The width, in cables, of each trunk above `cables` that come from below. Destinations take the trunks in turn, and
/// a trunk is as wide as its destinations need, so the taper is exact even where it does not divide the cables.
std::vector<double> trunk_widths(int cables, double taper) {
  const int trunks = std::max(1, cables / static_cast<int>(std::ceil(taper)));
  std::vector<double> widths(trunks);
  for (int trunk = 0; trunk < trunks; ++trunk) {
    const int destinations = divide_up(cables - trunk, trunks);
    widths[trunk] = destinations / taper;
  }
  return widths;
}

/// Taking switches above the leaves to have twice as many ports as a leaf has NICs.
int switches_above(const Values& values, int leaves) {
  const double uplinks = leaves / values.number("fabric.taper"); // in units of half a switch
  if (leaves <= 1) {
    return 0;
  }
  if (values.integer("fabric.levels") == 2) {
    return static_cast<int>(std::ceil(uplinks / 2));
  }
  const double to_core = uplinks / values.number("fabric.pod-taper");
  return static_cast<int>(std::ceil((uplinks + to_core) / 2) + std::ceil(to_core / 2));
}

/// A leaf, or the top of the tree, which has no trunks.
struct Leaf {
  Cables trunks, pod_trunks; // none at a level that the tree lacks
  SwitchId pod = 0;          // the top, if there are no pods
  std::uint32_t ports = 1, leaves_per_pod = 1;

  // D-mod-k: where the destination picks the trunks, a shift never puts more on one than the taper forces.
  std::uint32_t trunk(std::uint32_t pick) const { return pick % ports % trunks.count; }
  std::uint32_t pod_trunk(std::uint32_t pick) const {
    return (pick / ports % leaves_per_pod * trunks.count + trunk(pick)) % pod_trunks.count;
  }
};

/// One switch, or a tree in which the spines of a pod, and those of the top, each act as one switch. Every class has
/// leaves and pods of its own, cabled at the rate of its NICs; with rails, so has every NIC of a class.
class FatTree final : public Topology {
public:
  FatTree(const FabricPlan& plan, Wiring& wiring, bool has_rails)
      : plan_(plan), has_rails_(has_rails), top_(wiring.add_switch(plan.prefix + (levels_ == 1 ? "leaf" : "spines"))) {
    if (has_rails && levels_ == 1) {
      throw InputError("rails need spines above them; set fabric.levels to 2 or 3");
    }
    places_.push_back({.pod = top_});
    for (const auto& [node_class, count] : plan.counts) {
      if (levels_ > 1) {
        add_class(node_class, count, wiring);
      }
    }
  }

  Port port(NodeRef node, int nic) const override {
    if (levels_ == 1) {
      return {top_, static_cast<std::uint32_t>(node.index)};
    }
    const auto& [nodes_per_leaf, rails] = classes_.at(node.node_class);
    const int leaf = node.index / nodes_per_leaf;
    const SwitchId at = rails[has_rails_ ? nic : 0] + leaf;
    return {at, leaf * place(at).ports + slot_of(node, has_rails_ ? 0 : nic, nodes_per_leaf)};
  }

  SwitchId gateway() const override { return top_; }

  void append_route(SwitchId from, Port to, std::uint32_t pick, std::vector<WayId>& route) const override {
    const Leaf& source = place(from);
    const Leaf& target = place(to.at);
    if (from != top_) {
      route.push_back(source.trunks.way(source.trunk(pick), false));
    }
    if (source.pod != target.pod && source.pod != top_) {
      route.push_back(source.pod_trunks.way(source.pod_trunk(pick), false));
    }
    if (source.pod != target.pod && target.pod != top_) {
      route.push_back(target.pod_trunks.way(target.pod_trunk(pick), true));
    }
    if (to.at != top_) {
      route.push_back(target.trunks.way(target.trunk(pick), true));
    }
  }

  void mark_crossed(const std::vector<SwitchId>& ends, std::vector<bool>& crossed) const override {
    for (const SwitchId end : ends) {
      crossed[end] = true;
      crossed[place(end).pod] = true;
      if (place(end).pod != place(ends.front()).pod) {
        crossed[top_] = true;
      }
    }
  }

  int switches() const override { return std::max(1, switches_); }

  std::string describe() const override {
    if (levels_ == 1) {
      return "one switch";
    }
    const std::string pods =
        levels_ == 2 ? ""
                     : fmt::format(", {} leaves per pod, pod taper {}", plan_.values_of("fabric.leaves-per-pod"),
                                   plan_.values_of("fabric.pod-taper"));
    return fmt::format("{}fat tree of {} levels, {} nodes per leaf, taper {}{}", has_rails_ ? "rail-optimised " : "",
                       levels_, plan_.values_of("fabric.nodes-per-leaf"), plan_.values_of("fabric.taper"), pods);
  }

private:
  struct ClassLeaves {
    int nodes_per_leaf = 1;
    std::vector<SwitchId> rails; // the first leaf of each
  };
  /// The same for all leaves of a class.
  struct Shape {
    Leaf leaf;
    std::vector<Link> trunks, pod_trunks;
  };

  const FabricPlan plan_;
  const int levels_ = plan_.values().integer("fabric.levels");
  const bool has_rails_;
  const SwitchId top_;
  std::vector<Leaf> places_; // by switch, from the top
  std::map<int, ClassLeaves> classes_;
  int switches_ = 0;

  const Leaf& place(SwitchId id) const { return places_[id - top_]; }

  Shape shape_of(const NodeClass& node) const {
    const Values& values = node.values;
    const int ports = values.integer("fabric.nodes-per-leaf") * (has_rails_ ? 1 : node.nics);
    const int leaves_per_pod = values.integer("fabric.leaves-per-pod");
    Shape shape{{{}, {}, top_, static_cast<std::uint32_t>(ports), static_cast<std::uint32_t>(leaves_per_pod)}};
    const BytesPerSecond cable = node.port_rate();
    const std::vector<double> widths = trunk_widths(ports, values.number("fabric.taper"));
    for (const double width : widths) {
      shape.trunks.push_back(plan_.link(cable, width));
    }
    if (levels_ == 3) {
      check_cable_count(static_cast<double>(widths.size()) * leaves_per_pod);
      for (const double leaves : trunk_widths(leaves_per_pod, values.number("fabric.pod-taper"))) {
        for (const double width : widths) {
          shape.pod_trunks.push_back(plan_.link(cable, leaves * width));
        }
      }
    }
    return shape;
  }

  void add_class(int node_class, int count, Wiring& wiring) {
    const NodeClass& node = plan_.machine.classes[node_class];
    const Shape shape = shape_of(node);
    ClassLeaves& added = classes_[node_class] = {node.values.integer("fabric.nodes-per-leaf")};
    const int leaves = divide_up(count, added.nodes_per_leaf);
    const int rails = has_rails_ ? node.nics : 1;
    check_cable_count(static_cast<double>(shape.trunks.size()) * leaves * rails);
    for (int rail = 0; rail < rails; ++rail) {
      const std::string name = has_rails_ ? fmt::format("{}.rail{}", node.host_prefix, rail) : node.host_prefix;
      added.rails.push_back(add_leaves(name, shape, leaves, wiring));
    }
    switches_ += leaves * rails + switches_above(node.values, leaves * rails);
  }

  /// Returns the first leaf.
  SwitchId add_leaves(const std::string& name, const Shape& shape, int leaves, Wiring& wiring) {
    const bool is_adaptive = plan_.is_adaptive();
    const auto add_below = [&](SwitchId above, const std::string& switch_name, const std::vector<Link>& trunks) {
      Bundle& bundle = wiring.join(wiring.add_switch(switch_name), above, trunks);
      bundle.trunk = switch_name;
      if (is_adaptive) {
        wiring.pool_as_trunk(bundle, switch_name);
      }
      return std::pair(bundle.from, bundle.cables);
    };
    const int leaves_per_pod = static_cast<int>(shape.leaf.leaves_per_pod);
    std::vector<Leaf> pods(divide_up(leaves, leaves_per_pod), shape.leaf);
    for (std::size_t pod = 0; levels_ == 3 && pod < pods.size(); ++pod) {
      std::tie(pods[pod].pod, pods[pod].pod_trunks) =
          add_below(top_, fmt::format("{}.pod{}", name, pod), shape.pod_trunks);
      places_.push_back(pods[pod]);
    }
    const auto first = static_cast<SwitchId>(wiring.switches.size());
    for (int number = 0; number < leaves; ++number) {
      Leaf& leaf = places_.emplace_back(pods[number / leaves_per_pod]);
      leaf.trunks = add_below(leaf.pod, fmt::format("{}.leaf{}", name, number), shape.trunks).second;
    }
    return first;
  }
};

} // namespace

std::unique_ptr<Topology> make_fat_tree(const FabricPlan& plan, Wiring& wiring) {
  return std::make_unique<FatTree>(plan, wiring, false);
}

std::unique_ptr<Topology> make_rails(const FabricPlan& plan, Wiring& wiring) {
  return std::make_unique<FatTree>(plan, wiring, true);
}

} // namespace fabricast
