#include "platforms/fabric/shortest_paths.hpp"

#include <algorithm>
#include <numeric>

#include <boost/graph/breadth_first_search.hpp>
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/pending/disjoint_sets.hpp>
#include <boost/range/iterator_range_core.hpp>

#include "sim/errors.hpp"

namespace fabricast {
namespace {

constexpr std::size_t most_table_entries = 1 << 27; // half a gigabyte

void check_entries(std::size_t entries) {
  if (entries > most_table_entries) {
    throw InputError("routes over this fabric need more than {} forwarding entries; use fewer nodes",
                     most_table_entries);
  }
}

/// The live cables of a bundle in one direction, as a range of `Graph::ways`.
struct Arc {
  std::uint32_t first = 0, count = 0;
};

} // namespace

struct ShortestPaths::Graph {
  boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, Arc, boost::no_property, std::uint32_t,
                                     std::uint32_t>
      arcs;
  std::vector<WayId> ways;

  explicit Graph(const Wiring& wiring) {
    std::vector<std::pair<std::uint32_t, std::uint32_t>> ends;
    std::vector<Arc> ranges;
    for (const Bundle& bundle : wiring.bundles) {
      for (const bool backward : {false, true}) {
        const auto first = static_cast<std::uint32_t>(ways.size());
        for (std::uint32_t cable = 0; cable < bundle.cables.count; ++cable) {
          if (const WayId way = bundle.cables.way(cable, backward); !wiring.cable_of(way).is_dead()) {
            ways.push_back(way);
          }
        }
        if (ways.size() > first) {
          ends.emplace_back(wiring.start_of(ways.back()), wiring.end_of(ways.back()));
          ranges.push_back({first, static_cast<std::uint32_t>(ways.size()) - first});
        }
      }
    }
    arcs = {boost::edges_are_unsorted_multi_pass, ends.begin(), ends.end(), ranges.begin(),
            static_cast<std::uint32_t>(wiring.switches.size())};
  }

  /// The ways one hop nearer: the first cable to each switch, then the second, and so on.
  void write_fork(std::uint32_t from, const std::vector<int>& hops, std::vector<WayId>& fork) const {
    fork.assign(2, 0);
    for (std::uint32_t cable = 0, widest = 1; cable < widest; ++cable) {
      for (const auto& edge : boost::make_iterator_range(out_edges(from, arcs))) {
        if (const Arc& arc = arcs[edge]; hops[target(edge, arcs)] < hops[from] && cable < arc.count) {
          fork.push_back(ways[arc.first + cable]);
          widest = std::max(widest, arc.count);
        }
      }
      fork[0] = static_cast<WayId>(fork.size()) - 2;
      fork[1] = cable == 0 ? fork[0] : fork[1];
    }
  }
};

ShortestPaths::ShortestPaths(const Wiring& wiring) : wiring_(wiring) {}

ShortestPaths::~ShortestPaths() = default;

const ShortestPaths::Graph& ShortestPaths::graph() {
  if (!graph_) {
    graph_ = std::make_unique<Graph>(wiring_);
    tables_.resize(wiring_.switches.size());
    latest_forks_.resize(wiring_.switches.size());
    forks_.assign(2, 0); // a fork with no way, which every switch starts from
  }
  return *graph_;
}

std::vector<int> ShortestPaths::hops_from(const std::vector<SwitchId>& sources) {
  std::vector<int> hops(wiring_.switches.size(), unreachable);
  for (const SwitchId source : sources) {
    hops[source] = 0;
  }
  std::vector<boost::default_color_type> colours(hops.size(), boost::white_color);
  boost::queue<std::uint32_t> queue;
  boost::breadth_first_visit(graph().arcs, sources.begin(), sources.end(), queue,
                             boost::make_bfs_visitor(boost::record_distances(hops.data(), boost::on_tree_edge())),
                             colours.data());
  return hops;
}

const std::vector<ShortestPaths::ForkId>& ShortestPaths::table_to(SwitchId destination) {
  const Graph& live = graph();
  std::vector<ForkId>& table = tables_[destination];
  if (!table.empty()) {
    return table;
  }
  table_entries_ += tables_.size();
  check_entries(table_entries_ + forks_.size());
  const std::vector<int> hops = hops_from({destination});
  std::vector<WayId> fork;
  for (std::uint32_t from = 0; from < hops.size(); ++from) {
    live.write_fork(from, hops, fork);
    if (!std::ranges::equal(std::span(fork).subspan(2), ways_of(latest_forks_[from]))) {
      latest_forks_[from] = static_cast<ForkId>(forks_.size());
      forks_.insert(forks_.end(), fork.begin(), fork.end());
    }
  }
  return table = latest_forks_;
}

WayId ShortestPaths::step(SwitchId from, SwitchId to, std::uint32_t& pick) {
  const ForkId fork = table_to(to)[from];
  const std::span<const WayId> ways = ways_of(fork);
  const WayId way = ways[pick % static_cast<std::uint32_t>(ways.size())];
  pick /= forks_[fork + 1];
  return way;
}

void ShortestPaths::append_route(SwitchId from, SwitchId to, std::uint32_t pick, std::vector<WayId>& route) {
  for (; from != to; from = wiring_.end_of(route.back())) {
    route.push_back(step(from, to, pick));
  }
}

void ShortestPaths::mark_crossed(const std::vector<SwitchId>& ends, std::vector<bool>& crossed) {
  check_entries(ends.size() * wiring_.switches.size());
  std::vector<bool> followed;
  for (const SwitchId destination : ends) {
    const std::vector<ForkId>& table = table_to(destination);
    followed.assign(table.size(), false);
    for (std::vector<SwitchId> open = ends; !open.empty();) {
      const SwitchId at = open.back();
      open.pop_back();
      crossed[at] = true;
      for (const WayId way : ways_of(table[at]).first(forks_[table[at] + 1])) {
        if (const SwitchId next = wiring_.end_of(way); !followed[next]) {
          followed[next] = true;
          open.push_back(next);
        }
      }
    }
  }
}

std::vector<SwitchId> islands_of(const Wiring& wiring, const std::function<bool(const Cable&)>& counts) {
  std::vector<int> ranks(wiring.switches.size());
  std::vector<SwitchId> islands(wiring.switches.size());
  std::iota(islands.begin(), islands.end(), 0);
  boost::disjoint_sets sets(boost::make_iterator_property_map(ranks.begin(), boost::identity_property_map()),
                            boost::make_iterator_property_map(islands.begin(), boost::identity_property_map()));
  for (const Cable& cable : wiring.cables) {
    if (counts(cable)) {
      sets.union_set(wiring.bundles[cable.bundle].from, wiring.bundles[cable.bundle].to);
    }
  }
  for (SwitchId id = 0; id < std::ssize(islands); ++id) {
    islands[id] = sets.find_set(id);
  }
  return islands;
}

} // namespace fabricast
