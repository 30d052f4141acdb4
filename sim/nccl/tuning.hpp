#pragma once

#include "sim/nccl/channels.hpp"

namespace fabricast::nccl {

enum class Shape : std::uint8_t { ring, tree };

/// One of LL, LL128 and Simple. The library's data file explains each value.
struct WireProtocol {
  /// How a GPU tells the next that data is there.
  enum class Signal : std::uint8_t { flag_in_each_word, flag_in_each_line, after_each_chunk };

  /// Figures that steer NCCL's choice, and add no time.
  struct Planning {
    Seconds base = 0, nvlink_hop = 0, pcie_hop = 0, network_hop = 0;
    double efficiency = 1;
  };

  std::string name;
  Signal signal = Signal::after_each_chunk;
  double payload = 1;
  double chunk_bytes = 1;
  double least_channel_bytes = 1;
  Seconds thread_round = 0;

  std::array<Planning, 2> by_shape;
  std::array<BytesPerSecond, 3> tree_channel_limits{}, bus_limits{}; // on one node, two, and more
  BytesPerSecond channel_limit = unlimited;
  std::vector<double> tree_corrections;
  Seconds least_hop_across_nodes = 0;
  double allreduce_plateau = 1;
};

/// How NCCL chooses to run one collective.
struct Plan {
  const WireProtocol* protocol = nullptr;
  int channels = 1;             // that it uses
  std::span<const Ring> rings;  // likewise
  Seconds estimate = unlimited; // NCCL's own, by which it chooses
};

/// The quickest of `protocols` by NCCL's cost model. `bytes` is the whole buffer.
Plan plan(std::span<const WireProtocol> protocols, CollectiveKind kind, Shape shape, const Channels& channels,
          Bytes bytes);

/// Of a ring's allreduce, allgather or reduce-scatter.
struct RingSteps {
  RingSteps(CollectiveKind kind, const Channels& channels);

  int all, across_nodes;
};

} // namespace fabricast::nccl
