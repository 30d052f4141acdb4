#pragma once

#include "sim/containers/pool.hpp"
#include "sim/containers/probing_table.hpp"
#include "sim/library/library.hpp"
#include "sim/network/network.hpp"
#include "sim/outcome.hpp"

namespace fabricast {

struct EndpointPair {
  EndpointId from = none, to = none;

  bool operator==(const EndpointPair&) const = default;
  std::size_t home(int bits) const { return mix(static_cast<std::uint64_t>(from) << 32 | to) >> (64 - bits); }
};

/// The way that one flow takes: one route, or several end to end where data is relayed in a pipeline.
struct Path {
  Seconds latency = 0;
  BytesPerSecond lone_rate = unlimited; // of a flow that meets no other
  Bytes carried = 0;
  float message_cost_bytes = 0;
  PathId next_leg = none;   // which the message takes once it is all through this one
  PathId stripe = none;     // a second rail for large messages
  std::int32_t holders = 0; // messages that are on it or will be, and the path whose next leg or stripe it is
  EndpointPair ends;        // unless it is such a leg or stripe
  Cause narrowest = Cause::fabric;
  bool leaves_node = false;
  bool is_copy = false; // between a GPU and its host
};

/// The library's way between each two endpoints, found on demand, and what each path carried. A big job has far more
/// pairs than fit in memory, so a path that nothing holds gives way to a new one after a while.
class Paths {
public:
  Paths(const Allocation& allocation, const Protocol& protocol, Network& network);

  /// Paths are found in batches, so that each step of laying them can be prefetched.
  void ask(EndpointPair ends) {
    known_.expect(ends);
    asked_.push_back(ends);
  }
  /// The paths asked for since the last call, in order. The caller holds them.
  std::span<const PathId> answer();

  PathId hold(PathId id) {
    held_ += paths_[id].holders++ == 0 ? 1 : 0;
    return id;
  }
  void let_go(PathId id) { held_ -= --paths_[id].holders == 0 ? 1 : 0; }

  bool outgrow_cache() const { return held_ >= fewest_paths_to_prefetch; }

  Path& operator[](PathId id) { return paths_[id]; }

  /// No more than the path's latency, and quicker to read.
  Seconds least_latency(PathId id) const { return least_latencies_[id]; }

  std::vector<LinkLoad> busiest_links(std::size_t count, Seconds duration);

private:
  struct Known {
    EndpointPair key;
    PathId path : 31 = 0;
    bool is_used : 1 = false;
  };

  /// A path that has its route, but is not yet in the network.
  struct Fresh {
    PathId path;
    std::size_t first_link, links; // in `routes_`
  };

  PathId between(EndpointPair ends);
  void open(const Fresh& fresh);
  PathId make_room();
  void settle(PathId id);
  PathId lay(EndpointId from, EndpointId to);
  /// Through these endpoints in turn; one that repeats the last is no stop.
  PathId add(std::initializer_list<EndpointId> stops);
  EndpointId gpu_on_rail(EndpointId from, std::int32_t rail) const;
  EndpointId nic_memory(EndpointId gpu) const;

  const Allocation& allocation_;
  const Protocol& protocol_;
  Network& network_;
  std::vector<std::vector<EndpointId>> gpus_by_node_; // only for PXN
  ProbingTable<Known> known_;
  LargeVector<Path> paths_;
  LargeVector<float> least_latencies_;
  std::size_t held_ = 0;
  PathId hand_ = 0;            // goes round the paths in search of one to replace
  LargeVector<Bytes> carried_; // by link, from the paths that were settled

  // Of one batch
  std::vector<EndpointPair> asked_;
  std::vector<PathId> answers_;
  std::vector<Fresh> fresh_;
  std::vector<LinkId> routes_;
};

} // namespace fabricast
