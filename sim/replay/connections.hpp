#pragma once

#include "sim/allocation.hpp"

namespace fabricast {

/// Which pairs of ranks each NIC holds the connection of. A NIC keeps the first that it meets, so a sweep over W of
/// them misses 1 - capacity / W of the time, as under random replacement, and does so from its first turn.
class Connections {
public:
  explicit Connections(const Allocation& allocation);

  void expect(Rank from, Rank to) const;
  /// For a message that leaves its node.
  bool misses(Rank from, Rank to) {
    return !nic_of_.empty() && nics_[nic_of_[from]].misses(bit_of(from, to), capacity_);
  }

private:
  struct Nic {
    std::vector<std::uint8_t> holds; // bits, by a hash of the pair: an exact set would be slower
    std::size_t held = 0;
    std::size_t missed = 0;

    bool misses(std::size_t bit, std::size_t capacity);
  };

  std::size_t bit_of(Rank from, Rank to) const;

  std::size_t capacity_;
  std::vector<std::int32_t> nic_of_; // by rank; empty where nothing can miss
  std::vector<Nic> nics_;
};

} // namespace fabricast
