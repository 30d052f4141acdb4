#include "sim/nccl/algorithms.hpp"

#include <bit>
#include <numeric>
#include <utility>

#include "sim/collectives/trees.hpp"
#include "sim/library/selector.hpp"
#include "sim/nccl/pipeline.hpp"

namespace fabricast::nccl {
namespace {

using enum CollectiveKind;

constexpr int buffered_chunks = 8; // that a connection holds

Channels& channels_of(const Call& call) {
  return call.selector->channels(*call.communicator);
}

Plan plan_for(const Call& call, CollectiveKind kind, Shape shape) {
  return plan(call.selector->library().wire_protocols, kind, shape, channels_of(call), call.bytes);
}

/// A call that is about to run, as one rank sees it.
struct Launch {
  /// `call.bytes` is the whole buffer.
  Launch(const Call& call, CollectiveKind kind, Shape shape)
      : plan(plan_for(call, kind, shape)),
        pipeline(call.selector->library().protocol, channels_of(call), plan, shape, call.bytes),
        start(channel_start(call.selector->library().protocol, plan.channels)) {
    call.selector->note(plan.protocol->name, plan.channels);
    const int root = kind == bcast ? call.root : kind == reduce ? call.size + call.root : -1;
    follows_its_like = std::exchange(channels_of(call).last_roots[call.me], root) == root;
  }

  Plan plan;
  Pipeline pipeline;
  Seconds start;
  bool follows_its_like;
};

/// One of `parts` shares of the bytes, as a flow that is waited for later.
Step flow(const Plan& plan, int to, Bytes bytes, std::size_t parts, int from) {
  const auto share = (bytes + static_cast<Bytes>(parts) - 1) / static_cast<Bytes>(parts);
  return {.to = to,
          .bytes = share,
          .from = from,
          .then = Step::Then::go_on,
          .efficiency = static_cast<float>(plan.protocol->payload)};
}

/// No GPU gets ahead of the others by more than a chunk, so all begin and end together.
Steps in_lock_step(Seconds before, Steps flows, Seconds after) {
  co_yield Step::pause(before);
  co_yield Step::wait(Step::Then::meet);
  co_yield std::move(flows);
  co_yield Step::wait();
  co_yield Step::wait(Step::Then::meet);
  co_yield Step::pause(after);
}

Steps ring_flows(Call call, Plan plan, int turns) {
  const Bytes bytes = turns * (call.bytes - call.bytes / call.size);
  for (const Ring& ring : plan.rings) {
    const int place = ring.place_of[call.me];
    co_yield flow(plan, ring.order[call.at(place, 1)], bytes, plan.rings.size(), ring.order[call.at(place, -1)]);
  }
}

template <CollectiveKind kind>
Steps round_rings(Call call) {
  const Call whole = kind == allreduce ? call : call.whole();
  const Launch launch(whole, kind, Shape::ring);
  return in_lock_step(launch.start, ring_flows(whole, launch.plan, kind == allreduce ? 2 : 1),
                      launch.pipeline.beyond_ring_flows(kind));
}

/// A binary tree over nodes numbered in order, in which the odd ones are leaves and node 0 is above the top.
TreeNode node_tree(int node, int nodes) {
  TreeNode tree;
  const int bit = node == 0 ? static_cast<int>(std::bit_ceil(static_cast<unsigned>(nodes))) : node & -node;
  if (node > 0) {
    const int above = (node ^ bit) | bit << 1;
    tree.parent = above < nodes ? above : node ^ bit;
    if (bit > 1) {
      tree.children.push_back(node - bit / 2);
    }
  }
  for (int reach = bit / 2; reach > 0; reach /= 2) {
    if (node + reach < nodes) {
      tree.children.push_back(node + reach);
      break;
    }
  }
  return tree;
}

/// Up and down a chain inside each node, and two trees over the nodes: one's leaves are the other's branches.
Steps tree_flows(Call call, Plan plan) {
  const Channels& channels = channels_of(call);
  const int nodes = channels.nodes();
  const int node = call.selector->node_groups(*call.communicator).group_of[call.me];
  for (const Ring& ring : plan.rings) {
    const int place = ring.place_of[call.me];
    for (const int other : {place - 1, place + 1}) {
      if (other >= channels.node_starts[node] && other < channels.node_starts[node + 1]) {
        co_yield flow(plan, ring.order[other], call.bytes, plan.rings.size(), ring.order[other]);
      }
    }
    for (int tree = 0; tree < 2 && place == channels.node_starts[node]; ++tree) {
      // The second tree is the first mirrored, or on an odd number of nodes shifted by one.
      const auto renumbered = [&](int number, int shift) {
        return tree == 0 ? number : nodes % 2 == 0 ? nodes - 1 - number : (number + nodes + shift) % nodes;
      };
      TreeNode links = node_tree(renumbered(node, -1), nodes);
      if (links.parent >= 0) {
        links.children.push_back(links.parent);
      }
      for (const int other : links.children) {
        const int peer = ring.order[channels.node_starts[renumbered(other, 1)]];
        co_yield flow(plan, peer, call.bytes, 2 * plan.rings.size(), peer);
      }
    }
  }
}

Steps over_trees(Call call) {
  const Launch launch(call, allreduce, Shape::tree);
  return in_lock_step(launch.start, tree_flows(call, launch.plan), launch.pipeline.beyond_tree_flows());
}

/// A rank's neighbours on a ring that is cut at the root; -1 at its ends.
struct Chain {
  Chain(const Call& call, CollectiveKind kind, const Ring& ring)
      : from(ring.order[call.at(ring.place_of[call.me], -1)]), to(ring.order[call.at(ring.place_of[call.me], 1)]) {
    from = (kind == bcast ? call.me : from) == call.root ? -1 : from;
    to = (kind == bcast ? to : call.me) == call.root ? -1 : to;
  }

  int from, to;
};

Steps chain_flows(Call call, Plan plan, CollectiveKind kind) {
  for (const Ring& ring : plan.rings) {
    const Chain chain(call, kind, ring);
    co_yield flow(plan, chain.to, call.bytes, plan.rings.size(), chain.from);
  }
}

/// The data fits in the connections' buffers, so no GPU waits for the next, and successive calls overlap.
Steps chunk_by_chunk(Launch launch, Chain chain, Bytes bytes) {
  const auto chunks = static_cast<int>(launch.pipeline.chunks());
  Step send = flow(launch.plan, chain.to, bytes, chunks, -1);
  send.latency = launch.pipeline.step();
  send.is_buffered = true;
  send.is_awaited = launch.pipeline.outruns_links();
  co_yield Step::pause(launch.start);
  for (int chunk = 0; chunk < chunks; ++chunk) {
    co_yield Step::receive(chain.from);
    co_yield send;
    co_yield Step::pause(launch.pipeline.copy_time() / chunks);
  }
  co_yield Step::wait();
}

Steps relayed(Launch launch, Chain chain, Bytes bytes) {
  Step send = flow(launch.plan, chain.to, bytes, 1, -1);
  send.latency = launch.pipeline.step();
  send.relays = chain.from >= 0 && chain.to >= 0;
  send.chunk_bytes = static_cast<Bytes>(static_cast<double>(bytes) / launch.pipeline.chunks());
  co_yield Step::pause(launch.start);
  co_yield Step::receive(chain.from, chain.from >= 0 ? Step::Then::wait_for_head : Step::Then::go_on);
  co_yield send;
  co_yield Step::pause(launch.pipeline.copy_time());
  co_yield Step::wait();
  co_yield Step::wait(Step::Then::wait_for_relays);
}

template <CollectiveKind kind>
Steps along_rings(Call call) {
  const Launch launch(call, kind, Shape::ring);
  if (launch.plan.rings.size() > 1) {
    return in_lock_step(launch.start, chain_flows(call, launch.plan, kind),
                        launch.pipeline.beyond_chain_flows(launch.follows_its_like));
  }
  const Chain chain(call, kind, launch.plan.rings.front());
  return (launch.pipeline.chunks() <= buffered_chunks ? chunk_by_chunk : relayed)(launch, chain, call.bytes);
}

Steps only(Step step) {
  co_yield step;
}

/// Grouped sends and receives take a channel for each peer, and more if the blocks fill them.
Steps grouped(Call call) {
  const Library& library = call.selector->library();
  const std::span<const std::int64_t> counts = call.received.counts;
  const Bytes bytes =
      counts.empty() ? call.whole().bytes : std::reduce(counts.begin(), counts.end()) * call.received.unit;
  const double filled = static_cast<double>(bytes) / library.wire_protocols.back().least_channel_bytes;
  const double channels = std::min<double>(std::max(call.size - 1.0, filled), channels_of(call).count);
  const Seconds start = channel_start(library.protocol, static_cast<int>(channels)) + library.protocol.simple_step;
  return in_turn(only(Step::pause(start)), find_algorithm(alltoall_algorithms(), "linear")->steps(call));
}

std::string_view quicker_shape(const Call& call) {
  return plan_for(call, allreduce, Shape::tree).estimate < plan_for(call, allreduce, Shape::ring).estimate ? "tree"
                                                                                                           : "ring";
}

} // namespace

Steps connect(Call call) {
  return only(Step::pause(channels_of(call).count * call.selector->library().protocol.connect_time));
}

Algorithms algorithms_for(CollectiveKind kind) {
  static constexpr std::array<Algorithm, 3> for_allreduce = {
      {{"ring", round_rings<allreduce>}, {"tree", over_trees}, {"quickest", nullptr, quicker_shape}}};
  static constexpr Algorithm for_bcast{"ring", along_rings<bcast>};
  static constexpr Algorithm for_reduce{"ring", along_rings<reduce>};
  static constexpr Algorithm for_blocks{"ring", round_rings<allgather>};
  static constexpr Algorithm for_alltoall{"linear", grouped};
  switch (kind) {
    case barrier:
    case allreduce:
      return for_allreduce;
    case bcast:
      return {&for_bcast, 1};
    case reduce:
      return {&for_reduce, 1};
    case reduce_scatter:
    case allgather:
    case allgatherv:
      return {&for_blocks, 1};
    case alltoall:
    case alltoallv:
      return {&for_alltoall, 1};
    default:
      return {};
  }
}

} // namespace fabricast::nccl
