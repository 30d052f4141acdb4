#pragma once

#include "platforms/node/graph.hpp"

namespace fabricast {

struct NodePath {
  std::vector<LinkId> links; // of the node's graph
  PathClass path_class = PathClass::self;

  /// By dead links.
  bool is_cut() const { return path_class == PathClass::network; }
};

/// The path from `source` to every vertex: over NVLink where there is one, else with the fewest hops.
std::vector<NodePath> paths_from(const NodeGraph& graph, int source);

} // namespace fabricast
