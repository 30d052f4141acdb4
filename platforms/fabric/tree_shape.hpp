#pragma once

#include "platforms/machine.hpp"

namespace fabricast {

/// The part of a fat tree above one class of nodes. Each class has leaves and pods of its own, whose cables run at
/// the rate of its NICs.
struct TreeShape {
  int levels = 1;
  int nodes_per_leaf = 1;
  int leaves_per_pod = 1;
  bool adaptive = false;
  std::vector<Link> leaf_trunks; // from one leaf upwards; the same come down
  std::vector<Link> pod_trunks;  // for each leaf trunk in turn, once or more
  Link bridge;                   // to the machine's other fabrics

  explicit TreeShape(const NodeClass& node);
};

} // namespace fabricast
