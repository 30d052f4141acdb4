#pragma once

#include "platforms/machine.hpp"

namespace fabricast {

/// How many ranks compete for a rank's hardware, itself included.
struct Sharing {
  int on_memory = 1; // its socket or its GPU
  int on_node = 1;
  int threads = 1;
};

/// One rank's share of a node's cores and memory, or of a GPU.
/// `speed` is below 1 on a slow node.
Processor processor_share(const NodeClass& node, Device device, const Sharing& sharing, double speed);

/// A typical sample of a standard normal distribution: its expected order statistics, in an order drawn from the seed.
/// So the slowest of a job's CPUs depends on how many there are, and not on luck.
std::vector<double> typical_deviations(std::size_t count, std::uint64_t seed);

} // namespace fabricast
