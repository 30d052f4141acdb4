#pragma once

#include "sim/nccl/channels.hpp"

namespace fabricast::nccl {

enum class Shape : std::uint8_t { ring, tree };

/// One of LL, LL128 and Simple, from the library's data file.
struct WireProtocol {
  struct Costs {
    Seconds base = 0, nvlink_hop = 0, pcie_hop = 0, network_hop = 0;
    double efficiency = 1;
  };

  std::string name;
  std::array<Costs, 2> by_shape;
  double least_channel_bytes = 1; // a smaller collective leaves channels idle
  bool needs_nvlink = false;
  BytesPerSecond local_limit = unlimited, network_limit = unlimited; // on the bus bandwidth
  Seconds least_hop_across_nodes = 0;                                // of a ring, inside each node
  double allreduce_plateau = 1;                                      // a factor on such a ring's latency
};

/// How one collective will run.
struct Plan {
  const WireProtocol* protocol = nullptr;
  std::span<const Channel> rings; // those that it uses
  double efficiency = 1;
  Seconds base = 0, local_hop = 0, network_hop = 0;
  Seconds latency = 0;          // the base and the longest chain of hops
  Seconds estimate = unlimited; // NCCL's own, by which it chooses
};

/// The quickest of `protocols` by NCCL's cost model. `bytes` is the whole buffer.
Plan plan(std::span<const WireProtocol> protocols, CollectiveKind kind, Shape shape, const Channels& channels,
          Bytes bytes);

} // namespace fabricast::nccl
