#pragma once

#include "sim/collectives/algorithms.hpp"

namespace fabricast {

/// What a library's messages cost beyond the wire, and which way they go. `library_parameters()` explains each.
struct Protocol {
  Seconds send_overhead = 0;
  Seconds receive_overhead = 0;
  Seconds call_overhead = 0;
  Seconds gpu_latency = 0;
  Seconds staging_latency = 0;
  double eager_limit_bytes = 0;
  double local_eager_limit_bytes = 0;
  BytesPerSecond eager_copy_rate = unlimited;
  double handshake_latencies = 0;
  PathClass peer_limit = PathClass::sys;
  PathClass gpudirect_limit = PathClass::sys;
};

/// A communication library, read from its data file.
class Library {
public:
  /// With the allocation's overrides. Throws InputError if the library cannot run on its device.
  Library(const std::string& name, const Allocation& allocation);

  /// The library's choice for a call.
  const Algorithm& select(CollectiveKind kind, const Call& call) const;

  Protocol protocol;
  Bytes chunk_bytes = 0;              // of its pipelined collectives; 0 if it has none
  bool fuses_reductions = false;      // sums data as it passes, at no cost of its own
  std::string few_elements_allreduce; // stands in for Rabenseifner's where there are fewer elements than ranks
  std::vector<Assumption> assumptions;

  /// A row of a selection table: the first that fits decides.
  struct Rule {
    struct Pick {
      const Algorithm* algorithm;
      double bytes_below;
    };
    std::int64_t ranks_below;
    bool only_powers_of_two;
    bool counts_all_ranks; // thresholds apply to bytes times ranks
    std::vector<Pick> picks;
  };

private:
  std::array<std::vector<Rule>, collective_names.size()> rules_;
};

/// `algorithm`, or the one that stands in where it cannot serve the call.
const Algorithm& usable(CollectiveKind kind, const Algorithm& algorithm, const Call& call);

} // namespace fabricast
