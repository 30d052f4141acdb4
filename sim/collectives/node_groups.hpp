#pragma once

#include "sim/program.hpp"

namespace fabricast {

/// The members of a communicator, grouped by node.
struct NodeGroups {
  NodeGroups(const Communicator& communicator, const Allocation& allocation);

  /// Whether it pays to work inside the nodes and between them in turn.
  bool has_two_levels() const { return positions.size() > 1 && positions.size() < group_of.size(); }

  std::vector<std::vector<int>> positions; // ascending; the groups in the order of their first members
  std::vector<int> group_of;               // by position
  std::vector<int> index_in_group;         // by position
};

} // namespace fabricast
