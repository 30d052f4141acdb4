#include "sim/nccl/algorithms.hpp"

#include <bit>

#include "sim/collectives/trees.hpp"
#include "sim/library/selector.hpp"

namespace fabricast::nccl {
namespace {

using enum CollectiveKind;

const Channels& channels_of(const Call& call) {
  return call.selector->channels(*call.communicator);
}

Plan plan_for(const Call& call, CollectiveKind kind, Shape shape) {
  return plan(call.selector->library().wire_protocols, kind, shape, channels_of(call), call.bytes);
}

Plan adopt_plan(const Call& call, CollectiveKind kind, Shape shape) {
  const Plan chosen = plan_for(call, kind, shape);
  call.selector->note(chosen.protocol->name, chosen.rings.size());
  return chosen;
}

/// The part of a plan's latency that the call's overhead has not already paid.
Seconds after_launch(const Call& call, Seconds latency) {
  return std::max(0.0, latency - call.selector->library().launch_latency);
}

/// One of `parts` shares of the bytes, as a flow that is waited for later.
Step flow(const Plan& plan, int to, Bytes bytes, std::size_t parts, int from) {
  const auto share = (bytes + static_cast<Bytes>(parts) - 1) / static_cast<Bytes>(parts);
  return {.to = to,
          .bytes = share,
          .from = from,
          .then = Step::Then::go_on,
          .efficiency = static_cast<float>(plan.efficiency)};
}

/// No GPU gets ahead of the others by more than a chunk, so all begin and end together.
Steps in_lock_step(Call call, Plan plan, Steps flows) {
  co_yield Step::wait(Step::Then::meet);
  while (const Step* step = flows.next()) {
    co_yield *step;
  }
  co_yield Step::wait();
  co_yield Step::wait(Step::Then::meet);
  co_yield Step::pause(after_launch(call, plan.latency - plan.local_hop)); // the flows have paid for one hop
}

Steps ring_flows(Call call, Plan plan, int turns) {
  const std::span<const Channel> rings = plan.rings;
  const Bytes bytes = turns * (call.bytes - call.bytes / call.size);
  for (const Channel& ring : rings) {
    const int place = ring.place_of[call.me];
    co_yield flow(plan, ring.order[call.at(place, 1)], bytes, rings.size(), ring.order[call.at(place, -1)]);
  }
}

template <CollectiveKind kind>
Steps round_rings(Call call) {
  const Call whole = kind == allreduce ? call : call.whole();
  const Plan plan = adopt_plan(whole, kind, Shape::ring);
  return in_lock_step(call, plan, ring_flows(whole, plan, kind == allreduce ? 2 : 1));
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
  for (const Channel& ring : plan.rings) {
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
  const Plan plan = adopt_plan(call, allreduce, Shape::tree);
  return in_lock_step(call, plan, tree_flows(call, plan));
}

/// Along each ring, cut at the root. The first channel relays chunk by chunk, which orders the ranks' starts and ends;
/// the others visit the ranks in other orders, so they follow it.
template <CollectiveKind kind>
Steps along_rings(Call call) {
  const Plan plan = adopt_plan(call, kind, Shape::ring);
  const std::span<const Channel> rings = plan.rings;
  const std::vector<int>& node_of = call.selector->node_groups(*call.communicator).group_of;
  const auto neighbour = [&call](const Channel& ring, int direction) {
    const int other = ring.order[call.at(ring.place_of[call.me], direction)];
    const bool is_cut = (direction > 0) == (kind == bcast) ? other == call.root : call.me == call.root;
    return is_cut ? -1 : other;
  };
  co_yield Step::pause(after_launch(call, plan.base));
  const bool relays = neighbour(rings.front(), -1) >= 0;
  for (std::size_t ring = rings.size(); ring-- > 0;) {
    co_yield Step::receive(neighbour(rings[ring], -1),
                           ring == 0 && relays ? Step::Then::wait_for_head : Step::Then::go_on);
  }
  for (std::size_t ring = rings.size(); ring-- > 0;) {
    Step send = flow(plan, neighbour(rings[ring], 1), call.bytes, rings.size(), -1);
    if (ring == 0 && send.to >= 0) {
      send.latency = node_of[send.to] == node_of[call.me] ? plan.local_hop : plan.network_hop;
      send.chunk_bytes = std::clamp<Bytes>(send.bytes, 1, call.selector->library().chunk_bytes);
      send.relays = relays;
    }
    co_yield send;
  }
  co_yield Step::wait();
  co_yield Step::wait(Step::Then::wait_for_relays);
}

std::string_view quicker_shape(const Call& call) {
  return plan_for(call, allreduce, Shape::tree).estimate < plan_for(call, allreduce, Shape::ring).estimate ? "tree"
                                                                                                           : "ring";
}

} // namespace

Algorithms algorithms_for(CollectiveKind kind) {
  static constexpr std::array<Algorithm, 3> for_allreduce = {
      {{"ring", round_rings<allreduce>}, {"tree", over_trees}, {"quickest", nullptr, quicker_shape}}};
  static constexpr Algorithm for_bcast{"ring", along_rings<bcast>};
  static constexpr Algorithm for_reduce{"ring", along_rings<reduce>};
  static constexpr Algorithm for_blocks{"ring", round_rings<allgather>};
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
    default:
      return {};
  }
}

} // namespace fabricast::nccl
