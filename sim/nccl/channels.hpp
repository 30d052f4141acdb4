#pragma once

#include "sim/collectives/node_groups.hpp"
#include "sim/nccl/hop.hpp"

namespace fabricast::nccl {

/// A way through every member, node by node. The channels on it carry an equal share of the data.
struct Ring {
  std::vector<int> order;    // positions
  std::vector<int> place_of; // by position
};

/// The paths already found through nodes, which communicators share: by what they depend on, indices of the members.
using KnownPaths = std::map<std::vector<int>, std::vector<std::vector<int>>>;

/// The rings that NCCL would lay over a communicator: one for each NIC between nodes, and inside one node as many as
/// its direct NVLinks can serve. A channel is one multiprocessor of each GPU, working on one ring.
struct Channels {
  /// The hops of one sort, with every ring running and no other traffic.
  struct Links {
    BytesPerSecond bandwidth = unlimited; // that all rings together reach, at the first node
    Seconds latency = 0;                  // the mean
  };

  Channels(const Communicator& communicator, const NodeGroups& groups, const Allocation& allocation,
           const Protocol& protocol, KnownPaths& known);

  int nodes() const { return static_cast<int>(node_starts.size()) - 1; }
  int gpus() const { return node_starts.back(); }

  std::vector<Ring> rings;
  std::vector<int> node_starts; // each node's first place in every ring, then the ring's length
  int count = 0;
  Links local, network;
  BytesPerSecond planned_bandwidth = unlimited; // NCCL knows the NICs' rate, but not what they reach
  bool uses_nvlink = true;                      // for every hop inside the first node
  std::vector<int> last_roots;                  // by position, of its latest collective; -1 if that had none
};

} // namespace fabricast::nccl
