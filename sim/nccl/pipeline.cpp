#include "sim/nccl/pipeline.hpp"

#include <algorithm>
#include <cmath>

#include "sim/library/library.hpp"

namespace fabricast::nccl {
namespace {

using enum WireProtocol::Signal;

// NCCL's own figures (src/enqueue.cc and src/include), recalled.
constexpr int most_threads = 512;
constexpr int fewest_threads = 64;
constexpr double word_bytes = 8;
constexpr double simple_ring_chunks = 4; // a ring's step under Simple takes this many chunks

/// A tree halves its chunks down to a size, while each level of the tree has too few of them.
struct Halving {
  double down_to_bytes, chunks_per_level;
};
constexpr std::array<Halving, 2> tree_halvings = {{{128 << 10, 64}, {32 << 10, 16}}};
constexpr double levels_per_local_hop = 0.1;

/// A small ring under LL starts few threads, and each moves one word at a time.
BytesPerSecond thread_limit(const WireProtocol& wire, int gpus, Bytes bytes) {
  int threads = most_threads;
  while (threads > fewest_threads && static_cast<double>(bytes) < threads * word_bytes * gpus) {
    threads /= 2;
  }
  return threads * word_bytes / wire.thread_round;
}

} // namespace

Seconds channel_start(const Protocol& protocol, int channels) {
  return channels > 1 ? channels * protocol.channel_overhead : 0; // a lone channel's work comes with the launch
}

Pipeline::Pipeline(const Protocol& protocol, const Channels& channels, const Plan& plan, Shape shape, Bytes bytes)
    : channels_(channels),
      wire_(*plan.protocol),
      rings_(static_cast<int>(plan.rings.size())),
      share_(static_cast<double>(bytes) / plan.channels),
      call_overhead_(protocol.call_overhead),
      step_(std::array{protocol.ll_step, protocol.ll128_step,
                       protocol.simple_step}[static_cast<std::size_t>(wire_.signal)]),
      rate_(wire_.signal == flag_in_each_word ? protocol.ll_channel_rate : protocol.channel_rate),
      local_rate_(channels.local.bandwidth * wire_.payload / plan.channels),
      nic_rate_(channels.network.bandwidth * wire_.payload / plan.channels * rings_ /
                static_cast<double>(channels.rings.size())) {
  if (shape == Shape::ring && wire_.thread_round > 0) {
    rate_ = std::min(rate_, thread_limit(wire_, channels.gpus(), bytes));
  }
}

/// LL128's threads hold their lines in registers, so they load and store in turn. The others do both at once.
Seconds Pipeline::busy(double bytes) const {
  return wire_.signal == flag_in_each_line ? bytes / rate_ + bytes / local_rate_ : bytes / std::min(rate_, local_rate_);
}

/// Flagged data flows through a GPU as it comes, but the proxy thread gives a NIC only whole chunks.
Seconds Pipeline::hops(double bytes, int local_hops, int network_hops, double nic_load) const {
  return local_hops * (step_ + channels_.local.latency + (waits_for_chunks() ? busy(bytes) : 0)) +
         network_hops * (step_ + channels_.network.latency + busy(bytes) + nic_load * bytes / nic_rate_);
}

Seconds Pipeline::flows(double local_bytes, double network_bytes) const {
  return std::max(local_bytes / local_rate_ + channels_.local.latency,
                  network_bytes / nic_rate_ + channels_.network.latency);
}

double Pipeline::chunks() const {
  return std::max(1.0, std::ceil(share_ / wire_.chunk_bytes));
}

bool Pipeline::outruns_links() const {
  return share_ / local_rate_ > copy_time() || share_ / nic_rate_ > call_overhead_ + copy_time();
}

/// Each step needs the last one's data, and a step that waits for its link hides the others' latency. So a ring takes
/// the longer of its chain of steps and its flows.
Seconds Pipeline::beyond_ring_flows(CollectiveKind kind) const {
  const RingSteps steps(kind, channels_);
  const double piece = share_ / channels_.gpus();
  const double loops =
      std::max(1.0, std::ceil(piece / (wire_.chunk_bytes * (waits_for_chunks() ? simple_ring_chunks : 1))));
  const double chunk = piece / loops;
  // Simple sends a chunk in two slices, of which one travels while the GPU works on the other.
  const Seconds crossing = channels_.network.latency + (waits_for_chunks() ? 0 : chunk / nic_rate_);
  const Seconds chain = steps.all * (step_ + busy(chunk)) + steps.across_nodes * crossing +
                        (steps.all - steps.across_nodes) * channels_.local.latency;
  return std::max(0.0, loops * chain - flows(steps.all * piece, steps.all * piece));
}

double Pipeline::tree_chunk() const {
  const double gpus_per_node = 1.0 * channels_.gpus() / channels_.nodes();
  const double levels = 1 + std::floor(std::log2(channels_.nodes())) + levels_per_local_hop * gpus_per_node;
  double chunk = wire_.chunk_bytes;
  for (const Halving& halving : tree_halvings) {
    while (chunk > halving.down_to_bytes && share_ < chunk * levels * halving.chunks_per_level / gpus_per_node) {
      chunk /= 2;
    }
  }
  return std::min(chunk, share_);
}

/// The first chunk goes up and down, and the others follow at the pace of the slowest stage. A GPU handles each twice.
Seconds Pipeline::beyond_tree_flows() const {
  const int nodes = channels_.nodes();
  const int chain_hops = (channels_.gpus() - 1) / nodes;
  const auto levels = static_cast<int>(std::ceil(std::log2(nodes)));
  const double chunk = tree_chunk();
  // The busiest node has up to three edges in one tree and one in the other, and each tree takes half the data.
  const double nic_crossings = std::min(nodes, 4) / 2.0;
  const Seconds first = 2 * (hops(chunk, chain_hops, levels, nic_crossings / 2) + busy(chunk));
  const Seconds pace = std::max(2 * (step_ + busy(chunk)), nic_crossings * chunk / nic_rate_);
  const Seconds rest = share_ > 0 ? (share_ / chunk - 1) * pace : 0;
  return std::max(0.0, first + rest - flows(std::min(chain_hops, 2) * share_, nic_crossings * share_));
}

/// The rings enter the root's node at different GPUs, so a GPU that is last on one ring is among the first on another.
/// The next call then waits for the whole way round, on all rings but the one that starts at the root.
Seconds Pipeline::beyond_chain_flows(bool follows_its_like) const {
  const int network_hops = channels_.nodes() > 1 ? std::min(channels_.nodes(), channels_.gpus() - 1) : 0;
  const double chunk = std::min(share_, wire_.chunk_bytes);
  const Seconds round = hops(chunk, channels_.gpus() - std::max(1, network_hops), network_hops);
  const Seconds first = round * (follows_its_like ? 1 - 1.0 / rings_ : 1);
  const Seconds rest = std::max((chunks() - 1) * step_ + busy(share_ - chunk), (share_ - chunk) / nic_rate_);
  return std::max(0.0, first + rest - flows(share_, share_));
}

} // namespace fabricast::nccl
