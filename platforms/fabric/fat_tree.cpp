#include <algorithm>
#include <array>
#include <map>
#include <tuple>

#include "platforms/fabric/network.hpp"
#include "platforms/fabric/tree_shape.hpp"
#include "sim/errors.hpp"

namespace fabricast {
namespace {

enum class Tier { leaf, pod, bridge };

/// The trunks between a leaf, a pod or a whole fabric and what is above it: `count` links up, then as many down.
struct Trunks {
  LinkId first = -1;
  std::uint32_t count = 0;

  LinkId up(std::uint32_t trunk) const { return first + static_cast<LinkId>(trunk); }
  LinkId down(std::uint32_t trunk) const { return up(count + trunk); }
};

/// Which leaf, pod or fabric some trunks leave.
struct Place {
  Tier tier = Tier::leaf;
  std::int32_t node_class = 0;
  std::int32_t index = 0;

  bool operator<(const Place& other) const {
    return std::tie(tier, node_class, index) < std::tie(other.tier, other.node_class, other.index);
  }
};

struct Port {
  Trunks leaf, pod, bridge; // none at a tier that the fabric lacks
  std::uint32_t slot = 0;   // within its leaf
  std::uint32_t leaf_in_pod = 0;
  LinkId leaf_down = 0, pod_down = 0; // every route to the port comes down these
  std::int32_t fabric = 0;

  // D-mod-k: the destination alone picks the trunks, so a shift never puts more on one than the taper forces.
  std::uint32_t leaf_trunk_to(const Port& to) const { return to.slot % leaf.count; }
  std::uint32_t pod_trunk_to(const Port& to) const {
    return (to.leaf_in_pod * leaf.count + leaf_trunk_to(to)) % pod.count;
  }
};

/// Single switches and fat trees, joined at their tops.
class FatTrees final : public Network {
public:
  explicit FatTrees(const Machine& machine) : machine_(machine) {}

  PortId attach(NodeRef node, int nic, std::vector<Link>& links) override {
    const TreeShape& shape = shape_of(node.node_class);
    const int leaf = node.index / shape.nodes_per_leaf;
    Port port;
    port.fabric = machine_.classes[node.node_class].fabric;
    // Each rail's ports are consecutive, so a job that uses one NIC of each node still spreads over the trunks.
    port.slot = nic * shape.nodes_per_leaf + node.index % shape.nodes_per_leaf;
    port.leaf_in_pod = leaf % shape.leaves_per_pod;
    if (shape.levels >= 2) {
      port.leaf = trunks_at({Tier::leaf, node.node_class, leaf}, shape.leaf_trunks, links);
      port.leaf_down = port.leaf.down(port.leaf_trunk_to(port));
    }
    if (shape.levels == 3) {
      port.pod = trunks_at({Tier::pod, node.node_class, leaf / shape.leaves_per_pod}, shape.pod_trunks, links);
      port.pod_down = port.pod.down(port.pod_trunk_to(port));
    }
    if (has_several_fabrics_) {
      port.bridge = trunks_at({Tier::bridge, port.fabric}, {shape_of(port.fabric).bridge}, links);
    }
    ports_.push_back(port);
    return static_cast<PortId>(ports_.size()) - 1;
  }

  void append_route(PortId from_id, PortId to_id, std::vector<LinkId>& route) const override {
    const Port& from = ports_[from_id];
    const Port& to = ports_[to_id];
    const bool other_leaf = from.leaf.first != to.leaf.first;
    const bool other_pod = from.pod.first != to.pod.first;
    if (other_leaf && from.leaf.count > 0) {
      route.push_back(from.leaf.up(from.leaf_trunk_to(to)));
    }
    if (other_pod && from.pod.count > 0) {
      route.push_back(from.pod.up(from.pod_trunk_to(to)));
    }
    if (from.fabric != to.fabric) {
      route.push_back(from.bridge.up(0));
      route.push_back(to.bridge.down(0));
    }
    if (other_pod && to.pod.count > 0) {
      route.push_back(to.pod_down);
    }
    if (other_leaf && to.leaf.count > 0) {
      route.push_back(to.leaf_down);
    }
  }

  std::string link_name(LinkId link) const override {
    const auto& [trunks, place] = block_of(link);
    const std::uint32_t offset = link - trunks.first;
    return fmt::format("{}.{}{}", name_of(place), offset < trunks.count ? "up" : "down",
                       trunks.count > 1 ? std::to_string(offset % trunks.count) : "");
  }

  std::string switch_name(PortId id) const override {
    const Port& port = ports_[id];
    return port.leaf.count > 0 ? name_of(block_of(port.leaf.first).second) : fabric_name(port.fabric) + ".leaf";
  }

private:
  using Block = std::pair<Trunks, Place>;

  const Machine& machine_;
  const bool has_several_fabrics_ = std::ranges::any_of(machine_.classes, &NodeClass::fabric);
  std::map<int, TreeShape> shapes_;
  std::map<Place, Trunks> trunks_;
  std::vector<Block> blocks_; // in the order of their links
  std::vector<Port> ports_;

  const TreeShape& shape_of(int node_class) {
    return shapes_.try_emplace(node_class, machine_.classes[node_class]).first->second;
  }

  Trunks trunks_at(const Place& place, const std::vector<Link>& each_way, std::vector<Link>& links) {
    const auto [entry, is_new] = trunks_.try_emplace(place);
    if (is_new) {
      entry->second = {append_links(each_way, links), static_cast<std::uint32_t>(each_way.size())};
      append_links(each_way, links);
      blocks_.emplace_back(entry->second, place);
    }
    return entry->second;
  }

  const Block& block_of(LinkId link) const {
    return *std::prev(
        std::ranges::upper_bound(blocks_, link, {}, [](const Block& block) { return block.first.first; }));
  }

  std::string fabric_name(int first_class) const { return machine_.classes[first_class].values.text("fabric.name"); }

  std::string name_of(const Place& place) const {
    if (place.tier == Tier::bridge) {
      return fabric_name(place.node_class) + ".bridge";
    }
    return fmt::format("{}.{}{}", machine_.classes[place.node_class].host_prefix,
                       place.tier == Tier::leaf ? "leaf" : "pod", place.index);
  }
};

} // namespace

std::unique_ptr<Network> make_network(const Machine& machine) {
  return std::make_unique<FatTrees>(machine);
}

LinkId append_links(const std::vector<Link>& block, std::vector<Link>& links) {
  if (links.size() + block.size() > most_links) {
    throw InputError("the job's nodes and switches have more than {} links; use fewer nodes", most_links);
  }
  links.insert(links.end(), block.begin(), block.end());
  return static_cast<LinkId>(links.size() - block.size());
}

} // namespace fabricast
