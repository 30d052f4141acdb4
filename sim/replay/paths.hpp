#pragma once

#include <absl/container/flat_hash_map.h>
#include <boost/container/small_vector.hpp>

#include "sim/containers/pool.hpp"
#include "sim/library/library.hpp"
#include "sim/network/network.hpp"
#include "sim/outcome.hpp"

namespace fabricast {

/// The way that one flow takes: one route, or several end to end where data is relayed in a pipeline.
struct Path {
  Seconds latency = 0;
  BytesPerSecond lone_rate = unlimited; // of a flow that meets no other
  Bytes carried = 0;
  float message_cost_bytes = 0;
  PathId next_leg = none;    // which the message takes once it is all through this one
  PathId stripe = none;      // a second rail for large messages
  std::int32_t messages = 0; // that are on it or will be
  Cause narrowest = Cause::fabric;
  bool leaves_node = false;
  bool is_copy = false; // between a GPU and its host
};

/// The library's way between each two endpoints, found on demand, and what each path carried.
class Paths {
public:
  Paths(const Allocation& allocation, const Protocol& protocol, Network& network);

  PathId between(EndpointId from, EndpointId to) {
    const auto [entry, is_new] = known_[from].try_emplace(to);
    if (is_new) {
      entry->second = lay(from, to);
    }
    return entry->second;
  }

  Path& operator[](PathId id) { return paths_[id]; }

  /// No more than the path's latency, and quicker to read.
  Seconds least_latency(PathId id) const { return least_latencies_[id]; }

  /// Forgets the paths that no message needs, once there are many: a big job has far more pairs than fit in memory.
  void prune() {
    if (paths_.size() - free_.size() >= prune_at_) {
      forget_idle();
    }
  }

  std::vector<LinkLoad> busiest_links(std::size_t count, Seconds duration);

private:
  void forget_idle();
  void settle(PathId id);
  PathId lay(EndpointId from, EndpointId to);
  /// Through these endpoints in turn; one that repeats the last is no stop.
  PathId add(std::initializer_list<EndpointId> stops);
  EndpointId gpu_on_rail(EndpointId from, std::int32_t rail) const;
  EndpointId nic_memory(EndpointId gpu) const;

  const Allocation& allocation_;
  const Protocol& protocol_;
  Network& network_;
  std::vector<std::vector<EndpointId>> gpus_by_node_;          // only for PXN
  std::vector<absl::flat_hash_map<EndpointId, PathId>> known_; // by source
  LargeVector<Path> paths_;
  std::vector<float> least_latencies_;
  std::vector<boost::container::small_vector<LinkId, 10>> links_; // by path
  std::vector<PathId> free_;
  std::size_t prune_at_;
  std::vector<Bytes> carried_; // by link, from the paths that were settled
  std::vector<LinkId> route_;
};

} // namespace fabricast
