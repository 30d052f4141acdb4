#include "platforms/fabric/kinds.hpp"

#include <algorithm>

#include "platforms/fabric/graph_text.hpp"

namespace fabricast {

const std::vector<FabricKind>& fabric_kinds() {
  static const std::vector<std::string> tree_keys = {"fabric.levels", "fabric.nodes-per-leaf", "fabric.taper",
                                                     "fabric.leaves-per-pod", "fabric.pod-taper"};
  static const std::vector<FabricKind> kinds = {
      {"fat-tree", make_fat_tree, tree_keys},
      {"rail-optimised", make_rails, tree_keys},
      {"dragonfly", make_dragonfly, {"fabric.nodes-per-leaf", "fabric.taper"}},
      {"dragonfly+", make_dragonfly_plus, {"fabric.nodes-per-leaf", "fabric.taper", "fabric.pod-taper"}},
      {"torus", make_torus, {"fabric.dimensions"}},
      {"graph", make_graph, {"fabric.cables", "fabric.attach", "fabric.forwarding"}, count_attached_nodes}};
  return kinds;
}

const FabricKind& kind_of(const NodeClass& node) {
  return fabric_kinds()[node.values.integer("fabric.topology")];
}

bool shapes_other_fabrics(std::string_view key, const NodeClass& node) {
  const auto reads_it = [key](const FabricKind& kind) { return std::ranges::count(kind.keys, key) > 0; };
  return !reads_it(kind_of(node)) && std::ranges::any_of(fabric_kinds(), reads_it);
}

} // namespace fabricast
