#include "sim/nccl/tuning.hpp"

#include <algorithm>
#include <bit>

namespace fabricast::nccl {
namespace {

constexpr int first_correction_bits = 7; // the table starts at 64 bytes

int width(Bytes number) {
  return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(number)));
}

Seconds estimate(const WireProtocol& protocol, CollectiveKind kind, Shape shape, const Channels& channels,
                 Bytes bytes) {
  const WireProtocol::Planning& costs = protocol.by_shape[static_cast<std::size_t>(shape)];
  const int nodes = channels.nodes();
  const std::size_t scale = std::min(nodes, 3) - 1;
  const Seconds local_hop = channels.uses_nvlink ? costs.nvlink_hop : costs.pcie_hop;
  const auto bus_time = [&](BytesPerSecond limit) {
    const BytesPerSecond bus = std::min(channels.planned_bandwidth, limit) * costs.efficiency;
    return static_cast<double>(bytes) /
           std::min({bus, protocol.bus_limits[scale], protocol.channel_limit * channels.count});
  };

  if (shape == Shape::tree) {
    const int levels = width(nodes) - 1;
    const int chain_hops = channels.gpus() / nodes - 1;
    const std::size_t size = std::max(0, width(bytes) - first_correction_bits);
    const double correction = size < protocol.tree_corrections.size() ? protocol.tree_corrections[size] : 1;
    return costs.base + 2 * (chain_hops * local_hop + levels * costs.network_hop) +
           2 * bus_time(protocol.tree_channel_limits[scale] * channels.count) / correction;
  }
  if (kind == CollectiveKind::bcast || kind == CollectiveKind::reduce) {
    // Successive calls overlap only if all channels share a ring. Otherwise Simple's chunks count as a tree's hops.
    const bool by_chunks = protocol.signal == WireProtocol::Signal::after_each_chunk && channels.rings.size() > 1;
    const Seconds hop = by_chunks ? protocol.by_shape.back().network_hop : nodes > 1 ? costs.network_hop : local_hop;
    return costs.base + hop * (channels.rings.size() > 1 ? channels.gpus() : 1) + bus_time(unlimited);
  }
  const RingSteps steps(kind, channels);
  const Seconds latency =
      costs.base + steps.across_nodes * costs.network_hop +
      (steps.all - steps.across_nodes) * std::max(local_hop, nodes > 1 ? protocol.least_hop_across_nodes : 0);
  return latency * (kind == CollectiveKind::allreduce && nodes > 1 ? protocol.allreduce_plateau : 1) +
         bus_time(unlimited) * steps.all / channels.gpus();
}

} // namespace

RingSteps::RingSteps(CollectiveKind kind, const Channels& channels) {
  const int turns = kind == CollectiveKind::allreduce ? 2 : 1;
  all = turns * (channels.gpus() - 1);
  across_nodes = channels.nodes() == 1 ? 0 : std::min(all, turns * channels.nodes());
}

Plan plan(std::span<const WireProtocol> protocols, CollectiveKind kind, Shape shape, const Channels& channels,
          Bytes bytes) {
  using enum WireProtocol::Signal;
  Plan best{.protocol = &protocols.front()};
  for (const WireProtocol& protocol : protocols) {
    // Only NVLink delivers a whole line at once.
    if (channels.uses_nvlink || protocol.signal != flag_in_each_line) {
      if (const Seconds time = estimate(protocol, kind, shape, channels, bytes); time < best.estimate) {
        best = {.protocol = &protocol, .estimate = time};
      }
    }
  }
  const int pieces = shape == Shape::ring && best.protocol->signal == flag_in_each_word ? channels.gpus() : 1;
  const double filled = static_cast<double>(bytes) / (best.protocol->least_channel_bytes * pieces);
  best.channels = static_cast<int>(std::clamp<double>(filled, 1, channels.count));
  best.rings = std::span(channels.rings).first(std::min<std::size_t>(best.channels, channels.rings.size()));
  return best;
}

} // namespace fabricast::nccl
