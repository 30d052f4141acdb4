#pragma once

#include "sim/allocation.hpp"

namespace fabricast {

/// Which pairs of ranks each NIC holds the connection of. A NIC keeps the first that it meets, so a sweep over W of
/// them misses 1 - capacity / W of the time, as under random replacement, and does so from its first turn.
class Connections {
public:
  explicit Connections(const Allocation& allocation);

  /// For a message that leaves its node.
  bool misses(Rank from, Rank to) {
    return !nic_of_.empty() && nics_[nic_of_[from]].misses(std::int64_t{from} * most_ranks + to, capacity_);
  }

private:
  struct Nic {
    std::vector<bool> holds; // by a hash of the pair: an exact set would add a cache miss to every message
    std::size_t held = 0;
    std::size_t missed = 0;

    bool misses(std::int64_t pair, std::size_t capacity);
  };

  std::size_t capacity_;
  std::vector<std::int32_t> nic_of_; // by rank; empty where nothing can miss
  std::vector<Nic> nics_;
};

} // namespace fabricast
