#pragma once

#include "sim/collectives/node_groups.hpp"

namespace fabricast::nccl {

/// A ring through every member, node by node. It carries an equal share of the data.
struct Channel {
  std::vector<int> order;    // positions
  std::vector<int> place_of; // by position
};

/// The rings that NCCL would lay over a communicator: one for each NIC between nodes, and inside one node as many as
/// its direct NVLinks can serve.
struct Channels {
  Channels(const Communicator& communicator, const NodeGroups& groups, const Allocation& allocation);

  int nodes() const { return static_cast<int>(node_starts.size()) - 1; }

  std::vector<Channel> rings;
  std::vector<int> node_starts;             // each node's first place in every ring, then the ring's length
  BytesPerSecond bus_bandwidth = unlimited; // of all rings together, out of the first node
  bool uses_nvlink = true;                  // for every hop inside that node
};

} // namespace fabricast::nccl
