#pragma once

#include "platforms/machine.hpp"

namespace fabricast {

/// How many ranks compete for a rank's hardware, itself included.
struct Sharing {
  int on_memory = 1; // its socket or its GPU
  int on_node = 1;
  int threads = 1;
};

/// One rank's share of a node's cores and memory, or of a GPU.
/// `speed` is below 1 on a slow node.
Processor processor_share(const NodeClass& node, Device device, const Sharing& sharing, double speed);

} // namespace fabricast
