#include "platforms/fabric/background.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <set>

#include "sim/dice.hpp"
#include "sim/errors.hpp"

namespace fabricast {
namespace {

enum class Pattern { uniform, permutation, neighbour };

/// Uniform traffic is sampled where it has more pairs than this, which take some tens of milliseconds to route.
constexpr std::size_t most_sampled_pairs = 1 << 20;
constexpr std::size_t fewest_sampled_peers = 16;

/// What the background job would put on a channel if nothing held it back.
struct Demand {
  BytesPerSecond rate = 0;
  double senders = 0; // a NIC counts by the share of its traffic that crosses
};

struct Sender {
  std::vector<Fabric::Plug> nics;
  BytesPerSecond rate = 0; // of each
};

/// Every pattern is some shifts of a ring, so that each node receives as much as it sends.
std::vector<std::size_t> choose_shifts(Pattern pattern, std::size_t nodes, std::size_t nics, std::mt19937_64& random) {
  std::vector<std::size_t> shifts(pattern == Pattern::uniform ? nodes - 1 : 1);
  std::iota(shifts.begin(), shifts.end(), 1);
  std::ranges::shuffle(shifts, random);
  shifts.resize(std::min(shifts.size(), std::max(fewest_sampled_peers, most_sampled_pairs / nics)));
  return shifts;
}

void add_traffic(std::vector<Sender> ring, Pattern pattern, const Fabric& fabric, std::mt19937_64& random,
                 std::vector<Demand>& demands) {
  if (pattern != Pattern::neighbour) {
    std::ranges::shuffle(ring, random);
  }
  const std::vector<std::size_t> shifts =
      choose_shifts(pattern, ring.size(), ring.size() * ring.front().nics.size(), random);
  const double share = 1.0 / static_cast<double>(shifts.size());
  std::vector<WayId> ways;
  for (std::size_t node = 0; node < ring.size(); ++node) {
    const auto& [nics, rate] = ring[node];
    ways.clear();
    for (const std::size_t shift : shifts) {
      const std::vector<Fabric::Plug>& peers = ring[(node + shift) % ring.size()].nics;
      for (std::size_t nic = 0; nic < nics.size(); ++nic) {
        if (const Fabric::Plug& peer = peers[nic % peers.size()]; fabric.joins(nics[nic], peer)) {
          fabric.append_route(nics[nic], peer, ways);
        }
      }
    }
    for (const WayId way : ways) {
      for (const Fabric::ChannelId channel : fabric.channels_of(way)) {
        if (channel != Fabric::no_channel) {
          demands[channel].rate += share * rate;
          demands[channel].senders += share;
        }
      }
    }
  }
}

} // namespace

std::vector<NodeRef> background_nodes(const Machine& machine, const std::vector<int>& counts,
                                      const std::vector<NodeRef>& job, std::uint64_t seed) {
  const Values& values = machine.values;
  if (values.number("background.load") == 0) {
    return {};
  }
  const std::set<NodeRef> taken(job.begin(), job.end());
  std::vector<NodeRef> nodes;
  std::vector<NodeRef> extensible;
  for (std::int32_t node_class = 0; node_class < std::ssize(counts); ++node_class) {
    const bool is_counted = machine.classes[node_class].count.has_value();
    for (NodeRef node{node_class, 0}; node.index < counts[node_class]; ++node.index) {
      if (!is_counted) {
        extensible.push_back(node);
      } else if (!taken.contains(node) && !machine.faults.dead_nodes.contains(node)) {
        nodes.push_back(node);
      }
    }
  }
  const double share =
      std::round(values.number("background.share") * std::accumulate(counts.begin(), counts.end(), 0.));
  const auto wanted = static_cast<std::size_t>(values.number_or("background.nodes", share));
  if (values.has("background.nodes") && wanted > nodes.size() && extensible.empty()) {
    throw InputError("background.nodes is {}, but the job leaves {} free; lower it, or add nodes with node.count",
                     wanted, nodes.size());
  }
  for (bool more = !extensible.empty(); more; more = nodes.size() < wanted) {
    nodes.insert(nodes.end(), extensible.begin(), extensible.end());
  }
  std::ranges::shuffle(nodes, std::mt19937_64(scatter(seed)));
  nodes.resize(std::min(wanted, nodes.size()));
  std::sort(nodes.begin(), nodes.end());
  return nodes;
}

void load_with_background(const Machine& machine, const std::vector<NodeRef>& nodes, std::uint64_t seed,
                          Fabric& fabric) {
  if (nodes.empty()) {
    return;
  }
  const double load = machine.values.number("background.load");
  std::map<int, std::vector<Sender>> rings; // by fabric: other jobs keep off the bridges
  for (const NodeRef ref : nodes) {
    const NodeClass& node = machine.classes[ref.node_class];
    Sender& sender = rings[node.fabric].emplace_back();
    sender.rate = load * node.port_rate();
    for (int nic = 0; nic < node.nics; ++nic) {
      sender.nics.push_back(fabric.plug(ref, nic));
    }
  }
  std::mt19937_64 random(scatter(scatter(seed)));
  std::vector<Demand> demands(fabric.channels.size());
  for (auto& [first_class, ring] : rings) {
    add_traffic(std::move(ring), machine.values.choice<Pattern>("background.pattern"), fabric, random, demands);
  }
  for (std::size_t channel = 0; channel < demands.size(); ++channel) {
    if (const auto [rate, senders] = demands[channel]; senders > 0) {
      Link& link = fabric.channels[channel];
      const double our_flows = std::max(1.0, link.bandwidth / link.flow_limit); // one for each cable
      link.bandwidth -= std::min(rate, link.bandwidth * senders / (senders + our_flows));
    }
  }
}

} // namespace fabricast
