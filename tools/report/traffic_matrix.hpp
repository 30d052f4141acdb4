#pragma once

#include <algorithm>
#include <vector>

#include "sim/allocation.hpp"

namespace fabricast::report {

/// What groups of consecutive ranks send one another. A rank's messages to itself are left out.
class TrafficMatrix {
public:
  struct Cell {
    std::int64_t messages = 0;
    Bytes bytes = 0;
  };

  static constexpr Rank most_groups = 256;

  /// A group is a whole number of nodes, or a node of groups, so that traffic within nodes shows as blocks.
  explicit TrafficMatrix(const Allocation& allocation) : group_((allocation.ranks() - 1) / most_groups + 1) {
    const auto on_first_node = std::ranges::count(
        allocation.seats, 0, [&](const Seat& seat) { return allocation.endpoints[seat.endpoint].node; });
    while (on_first_node % group_ != 0 && group_ % on_first_node != 0) {
      ++group_;
    }
    groups_ = (allocation.ranks() - 1) / group_ + 1;
    cells_.resize(static_cast<std::size_t>(groups_) * groups_);
  }

  void add(Rank from, Rank to, Bytes bytes, int count) {
    if (from != to) {
      Cell& cell = cells_[from / group_ * groups_ + to / group_];
      cell.messages += count;
      cell.bytes += bytes * count;
    }
  }

  Rank ranks_per_group() const { return group_; }
  Rank groups() const { return groups_; }
  /// By sender, then receiver.
  const std::vector<Cell>& cells() const { return cells_; }

private:
  Rank group_;
  Rank groups_ = 0;
  std::vector<Cell> cells_;
};

} // namespace fabricast::report
