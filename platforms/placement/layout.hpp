#pragma once

#include <optional>
#include <string>
#include <vector>

#include "platforms/machine.hpp"

namespace fabricast {

inline constexpr int any_host = -1;

/// A node, and perhaps one of its hosts.
struct Address {
  NodeRef node;
  int host = any_host;
};

/// Where each rank goes, on a platform of any kind.
struct Layout {
  struct Spot {
    std::int32_t node = 0; // index into `nodes`
    int host = any_host;
  };
  std::vector<NodeRef> nodes;
  std::vector<Spot> ranks;
  std::string policy;

  std::vector<int> ranks_on_nodes() const;
};

/// The nodes that a job may take, in the order in which it takes them.
struct NodePool {
  struct Group {
    std::int32_t node_class = 0;
    std::optional<int> count; // none: as many as asked for
  };
  std::vector<Group> groups;
  int usual_ranks_per_node = 1;
  std::string name;   // "class B710", for messages
  std::string remedy; // when it is too small
  std::set<NodeRef> dead;
  double free_share = 1; // other jobs hold the rest
};

/// What the options and the workload's grid fix of a job's size.
struct AskedSize {
  std::optional<std::int64_t> nodes, ranks, ranks_per_node;

  /// Throws InputError where they contradict one another.
  AskedSize(const Options& options, const RankWish& wish);
};

Layout lay_out(const Options& options, const RankWish& wish, const NodePool& pool);

} // namespace fabricast
