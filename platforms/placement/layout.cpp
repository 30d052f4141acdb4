#include "platforms/placement/layout.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "platforms/options.hpp"
#include "sim/dice.hpp"
#include "sim/errors.hpp"

namespace fabricast {
namespace {

enum class Policy { block, cyclic, random, recorded };

/// The ranks on each node.
std::vector<int> size_job(const AskedSize& asked, const RankWish& wish, const NodePool& pool) {
  std::int64_t available = 0;
  std::int64_t dead = 0;
  for (const NodePool::Group& group : pool.groups) {
    available += group.count.value_or(most_nodes);
    dead += std::ranges::count(pool.dead, group.node_class, &NodeRef::node_class);
  }
  available -= dead;
  std::optional<std::int64_t> nodes = asked.nodes;
  std::optional<std::int64_t> wanted = asked.ranks;
  if (!nodes && !wanted && wish.lone_ranks) {
    wanted = std::max<std::int64_t>(*wish.lone_ranks, asked.ranks_per_node.value_or(1));
    if (!asked.ranks_per_node) {
      nodes = std::min(*wanted, std::max<std::int64_t>(available, 1));
    }
  }
  const std::int64_t per_node =
      asked.ranks_per_node.value_or(nodes && wanted ? divide_up(*wanted, *nodes) : pool.usual_ranks_per_node);
  const std::int64_t ranks = wanted.value_or(nodes.value_or(1) * per_node);
  const std::int64_t used = nodes.value_or(divide_up(ranks, per_node));
  if (used > available) {
    throw InputError("the job needs {} nodes, but {} has {}{}; {}", used, pool.name, available,
                     dead > 0 ? fmt::format(" besides the {} in fault.dead-nodes", dead) : "", pool.remedy);
  }
  if (ranks > most_ranks) {
    throw InputError("the job has {} ranks, and the most is {}; lower --nodes or --ranks-per-node", ranks, most_ranks);
  }
  // Full nodes and a part-filled last one, unless that would leave a node empty.
  const bool fills = (used - 1) * per_node < ranks;
  std::vector<int> counts(used);
  for (std::int64_t node = 0; node < used; ++node) {
    counts[node] =
        static_cast<int>(fills ? std::min(per_node, ranks - node * per_node) : divide_up(ranks - node, used));
  }
  return counts;
}

/// Each node draws a lot of its own, so a slightly longer stretch changes few of those that are kept.
void keep_free(std::vector<NodeRef>& nodes, int wanted, std::uint64_t seed) {
  std::ranges::nth_element(nodes, nodes.begin() + wanted, {}, [seed](NodeRef node) {
    return scatter(scatter(scatter(seed) + node.node_class) + node.index);
  });
  nodes.resize(wanted);
  std::sort(nodes.begin(), nodes.end());
}

std::vector<NodeRef> take_nodes(const NodePool& pool, int wanted, bool at_random, std::uint64_t seed) {
  const auto stretch = static_cast<int>(std::lround(wanted / pool.free_share));
  std::vector<NodeRef> nodes;
  for (const auto& [node_class, count] : pool.groups) {
    const std::ptrdiff_t enough = at_random ? std::ssize(nodes) + count.value_or(stretch) : stretch;
    for (int index = 0; index < count.value_or(most_nodes) && std::ssize(nodes) < enough; ++index) {
      if (!pool.dead.contains({node_class, index})) {
        nodes.push_back({node_class, index});
      }
    }
  }
  if (at_random) {
    std::ranges::shuffle(nodes, std::mt19937_64(seed));
  } else if (std::ssize(nodes) > wanted) {
    keep_free(nodes, wanted, seed);
  }
  nodes.resize(wanted);
  return nodes;
}

std::int64_t count_recorded_nodes(const AskedSize& asked, const RankWish& wish) {
  if (wish.recorded_nodes.empty()) {
    throw InputError("--placement recorded is for the replay of a trace that names each rank's host");
  }
  const std::int64_t nodes = std::ranges::max(wish.recorded_nodes) + 1;
  if (asked.ranks_per_node || asked.nodes.value_or(nodes) != nodes) {
    throw InputError("--placement recorded keeps the trace's {} nodes; leave out --nodes and --ranks-per-node", nodes);
  }
  return nodes;
}

} // namespace

std::vector<int> Layout::ranks_on_nodes() const {
  std::vector<int> counts(nodes.size());
  for (const Spot& spot : ranks) {
    ++counts[spot.node];
  }
  return counts;
}

AskedSize::AskedSize(const Options& options, const RankWish& wish)
    : nodes(options.integer(option().nodes)),
      ranks(options.integer(option().ranks)),
      ranks_per_node(options.integer(option().ranks_per_node)) {
  std::string given_by = "--ranks";
  if (nodes && ranks_per_node) {
    if (ranks && divide_up(*ranks, *ranks_per_node) != *nodes) {
      throw InputError("--ranks {} at --ranks-per-node {} needs {} nodes, not --nodes {}; any two give the third",
                       *ranks, *ranks_per_node, divide_up(*ranks, *ranks_per_node), *nodes);
    }
    if (!ranks) {
      ranks = *nodes * *ranks_per_node;
      given_by = fmt::format("--nodes {} with --ranks-per-node {}", *nodes, *ranks_per_node);
    }
  }
  if (wish.ranks) {
    if (ranks && *ranks != *wish.ranks) {
      throw InputError("{} needs {} ranks, but {} gives {}; change one, or leave one out", wish.fixed_by, *wish.ranks,
                       given_by, *ranks);
    }
    ranks = *wish.ranks;
  }
  if (ranks && nodes && *ranks < *nodes) {
    throw InputError("{} ranks cannot fill --nodes {}; ask for at most as many nodes as ranks", *ranks, *nodes);
  }
}

Layout lay_out(const Options& options, const RankWish& wish, const NodePool& pool) {
  const Policy policy = options.choice<Policy>(option().placement).value_or(Policy::block);
  AskedSize asked(options, wish);
  if (policy == Policy::recorded) {
    asked.nodes = count_recorded_nodes(asked, wish);
  }
  const std::vector<int> counts = size_job(asked, wish, pool);
  const int nodes = static_cast<int>(counts.size());
  Layout layout;
  layout.policy = option().placement.choices[static_cast<std::size_t>(policy)];
  layout.nodes = take_nodes(pool, nodes, policy == Policy::random, seed_of(options));
  if (policy == Policy::recorded) {
    for (const std::int32_t node : wish.recorded_nodes) {
      layout.ranks.push_back({node});
    }
  } else if (policy == Policy::cyclic) {
    for (int turn = 0; turn < counts.front(); ++turn) { // the counts never rise
      for (int node = 0; node < nodes && turn < counts[node]; ++node) {
        layout.ranks.push_back({node});
      }
    }
  } else {
    for (int node = 0; node < nodes; ++node) {
      layout.ranks.insert(layout.ranks.end(), counts[node], {node});
    }
  }
  return layout;
}

} // namespace fabricast
