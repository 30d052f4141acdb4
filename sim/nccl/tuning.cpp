#include "sim/nccl/tuning.hpp"

#include <algorithm>
#include <bit>

namespace fabricast::nccl {
namespace {

Plan plan_with(const WireProtocol& protocol, CollectiveKind kind, Shape shape, const Channels& channels, Bytes bytes) {
  const WireProtocol::Costs& costs = protocol.by_shape[static_cast<std::size_t>(shape)];
  const int gpus = channels.node_starts.back();
  const int nodes = channels.nodes();
  const BytesPerSecond limit = nodes == 1 ? protocol.local_limit : protocol.network_limit;
  const auto filled = static_cast<std::size_t>(static_cast<double>(bytes) / protocol.least_channel_bytes);
  Plan plan{.protocol = &protocol,
            .rings = std::span(channels.rings).first(std::clamp<std::size_t>(filled, 1, channels.rings.size())),
            .efficiency = std::min(costs.efficiency, limit == unlimited ? 1 : limit / channels.bus_bandwidth),
            .base = costs.base,
            .local_hop = channels.uses_nvlink ? costs.nvlink_hop : costs.pcie_hop,
            .network_hop = costs.network_hop};

  double crossings = 1; // how many times the buffer crosses the bus
  if (shape == Shape::tree) {
    const auto levels = static_cast<int>(std::bit_width(static_cast<unsigned>(nodes))) - 1;
    const int chain_hops = gpus / nodes - 1;
    plan.latency = 2 * (chain_hops * plan.local_hop + levels * plan.network_hop);
    crossings = 2;
  } else if (kind == CollectiveKind::bcast || kind == CollectiveKind::reduce) {
    // NCCL counts on successive calls to overlap.
    plan.latency = plan.local_hop;
  } else {
    const int turns = kind == CollectiveKind::allreduce ? 2 : 1;
    const int hops = turns * (gpus - 1);
    const int network_hops = nodes == 1 ? 0 : std::min(hops, turns == 2 ? 2 * nodes : nodes - 1);
    plan.local_hop = std::max(plan.local_hop, nodes == 1 ? 0 : protocol.least_hop_across_nodes);
    plan.latency = (hops - network_hops) * plan.local_hop + network_hops * plan.network_hop;
    crossings = static_cast<double>(hops) / gpus;
  }
  plan.latency += plan.base;
  if (shape == Shape::ring && kind == CollectiveKind::allreduce && nodes > 1) {
    plan.latency *= protocol.allreduce_plateau;
  }
  plan.estimate = plan.latency + crossings * static_cast<double>(bytes) / (channels.bus_bandwidth * plan.efficiency);
  return plan;
}

} // namespace

Plan plan(std::span<const WireProtocol> protocols, CollectiveKind kind, Shape shape, const Channels& channels,
          Bytes bytes) {
  Plan best;
  for (const WireProtocol& protocol : protocols) {
    if (channels.uses_nvlink || !protocol.needs_nvlink || protocols.size() == 1) {
      const Plan other = plan_with(protocol, kind, shape, channels, bytes);
      best = other.estimate < best.estimate ? other : best;
    }
  }
  return best;
}

} // namespace fabricast::nccl
