#pragma once

#include "sim/collectives/algorithms.hpp"
#include "sim/nccl/tuning.hpp"

namespace fabricast {

/// What a library's messages cost beyond the wire, and which way they go. `library_parameters()` explains each.
struct Protocol {
  Seconds send_overhead = 0;
  Seconds receive_overhead = 0;
  Seconds call_overhead = 0;
  Seconds peer_overhead = 0;
  Seconds block_overhead = 0;
  Seconds handshake_overhead = 0;
  Seconds packet_latency = 0;
  Seconds gpu_latency = 0;
  Seconds staging_latency = 0;
  double eager_limit_bytes = 0;
  double local_eager_limit_bytes = 0;
  double buffered_eager_limit_bytes = 0;
  BytesPerSecond eager_copy_rate = unlimited;
  double handshake_latencies = 0;
  PathClass peer_limit = PathClass::sys;
  PathClass gpudirect_limit = PathClass::sys;
  bool gpu_aware = true;
  bool pxn = false;
  double rails = 1;
  std::size_t wire_protocol = 0; // NCCL's: 0 to choose, else counted from 1

  // NCCL's
  Seconds channel_overhead = 0, connect_time = 0, proxy_latency = 0;
  Seconds ll_step = 0, ll128_step = 0, simple_step = 0;
  BytesPerSecond ll_channel_rate = unlimited, channel_rate = unlimited;
  double peer_efficiency = 1, staging_efficiency = 1, network_efficiency = 1;
};

/// A communication library, read from its data files.
struct Library {
  /// A row of a selection table: the first that fits decides.
  struct Rule {
    struct Pick {
      const Algorithm* algorithm;
      double bytes_below;
    };
    std::int64_t ranks_below;
    bool only_powers_of_two;
    bool only_two_levels;
    bool counts_all_ranks; // thresholds apply to bytes times ranks
    std::vector<Pick> picks;
  };

  /// With the allocation's overrides. Throws InputError if the library cannot run on its device.
  Library(const std::string& name, const Allocation& allocation);

  /// Null if it has no algorithm of that name for the collective.
  const Algorithm* find(CollectiveKind kind, std::string_view name) const;
  bool is_nccl() const { return !wire_protocols.empty(); }

  Protocol protocol;
  std::array<std::vector<Rule>, collective_names.size()> rules;
  std::string few_elements_allreduce; // stands in for Rabenseifner's where there are fewer elements than ranks
  bool fuses_reductions = false;      // sums data as it passes, at no cost of its own
  std::vector<Assumption> assumptions;
  std::vector<nccl::WireProtocol> wire_protocols; // NCCL's
};

} // namespace fabricast
