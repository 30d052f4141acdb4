#pragma once

#include <absl/container/flat_hash_map.h>

#include "sim/library/library.hpp"
#include "sim/network/network.hpp"
#include "sim/outcome.hpp"

namespace fabricast {

/// The way that a library takes between two endpoints: one route, or several end to end where data is staged.
struct Path {
  Seconds latency = 0;
  BytesPerSecond lone_rate = unlimited; // of a flow that meets no other
  Bytes carried = 0;
  float message_cost_bytes = 0;
  Cause narrowest = Cause::fabric;
  bool leaves_node = false;
};

/// The paths that a run has used, found on demand, and what each carried.
class Paths {
public:
  Paths(const Allocation& allocation, const Protocol& protocol, Network& network)
      : allocation_(allocation), protocol_(protocol), network_(network), known_(allocation.endpoints.size()) {}

  PathId between(EndpointId from, EndpointId to) {
    const auto [entry, is_new] = known_[from].try_emplace(to, static_cast<PathId>(paths_.size()));
    if (is_new) {
      add(from, to);
    }
    return entry->second;
  }

  Path& operator[](PathId id) { return paths_[id]; }

  std::vector<LinkLoad> busiest_links(std::size_t count, Seconds duration) const;

private:
  void add(EndpointId from, EndpointId to);
  /// Appends the links, and returns the latency that the library adds to theirs.
  Seconds append_legs(EndpointId from, EndpointId to);

  const Allocation& allocation_;
  const Protocol& protocol_;
  Network& network_;
  std::vector<absl::flat_hash_map<EndpointId, PathId>> known_; // by source
  std::vector<Path> paths_;
  std::vector<LinkId> links_;           // of all paths, one after another
  std::vector<std::size_t> links_ends_; // by path
};

} // namespace fabricast
