#include <algorithm>

#include "platforms/fabric/graph_text.hpp"
#include "platforms/fabric/kinds.hpp"
#include "platforms/fabric/shortest_paths.hpp"
#include "sim/errors.hpp"

namespace fabricast {
namespace {

constexpr int most_adaptive_levels = 8;

/// Ideal adaptive routing on a graph in levels: the cables that rise from each leaf, from each pod of leaves, and so
/// on, are one pool.
void pool_levels(Wiring& wiring, std::span<Bundle> bundles, const std::vector<SwitchId>& leaves) {
  const std::vector<int> level = ShortestPaths(wiring).hops_from(leaves);
  const auto upper_level = [&](const Bundle& bundle) { return std::max(level[bundle.from], level[bundle.to]); };
  for (const Bundle& bundle : bundles) {
    if (upper_level(bundle) != unreachable &&
        (level[bundle.from] == level[bundle.to] || upper_level(bundle) >= most_adaptive_levels)) {
      throw InputError(
          "ideal adaptive routing needs a graph of at most {} levels, with nodes on the lowest and cables "
          "only from one to the next, which {} breaks; set fabric.routing to static or hashed",
          most_adaptive_levels, wiring.bundle_name(bundle.cables.way(0, false)));
    }
  }
  for (int upper = 1; upper < most_adaptive_levels; ++upper) {
    const std::vector<SwitchId> pods =
        islands_of(wiring, [&](const Cable& cable) { return upper_level(wiring.bundles[cable.bundle]) < upper; });
    std::map<SwitchId, Bundle> trunks; // by pod
    for (Bundle& bundle : bundles) {
      if (upper_level(bundle) != upper) {
        continue;
      }
      const bool rises = level[bundle.from] < upper;
      const SwitchId lower = rises ? bundle.from : bundle.to;
      const auto [trunk, is_new] = trunks.try_emplace(pods[lower]);
      if (is_new) {
        wiring.pool_as_trunk(trunk->second, wiring.switches[lower]);
      }
      bundle.pools = {trunk->second.pools[rises ? 0 : 1], trunk->second.pools[rises ? 1 : 0]};
    }
  }
}

/// Switches and cables as the user lists them. Routes follow the forwarding tables, and else shortest paths.
class Graph final : public Topology {
public:
  Graph(const FabricPlan& plan, Wiring& wiring)
      : wiring_(wiring),
        first_(static_cast<SwitchId>(wiring.switches.size())),
        first_bundle_(wiring.bundles.size()),
        first_cable_(wiring.cables.size()),
        text_(plan, wiring),
        switches_(static_cast<int>(wiring.switches.size()) - first_),
        cables_(wiring.cables.size() - first_cable_),
        paths_(wiring) {
    if (plan.is_adaptive()) {
      pool_levels(wiring, std::span(wiring.bundles).subspan(first_bundle_), text_.leaves);
    }
  }

  Port port(NodeRef node, int nic) const override { return text_.port(node, nic); }

  SwitchId gateway() const override { return text_.leaves.front(); }

  void append_route(SwitchId from, Port to, std::uint32_t pick, std::vector<WayId>& route) const override {
    const std::size_t size_before = route.size();
    if (!text_.has_tables() || pick != to.number || !follow_tables(from, to, route)) {
      route.resize(size_before);
      paths_.append_route(from, to.at, pick, route);
    }
  }

  void mark_crossed(const std::vector<SwitchId>& ends, std::vector<bool>& crossed) const override {
    if (text_.has_tables()) {
      std::fill_n(crossed.begin() + first_, switches_, true);
    } else {
      paths_.mark_crossed(ends, crossed);
    }
  }

  int switches() const override { return switches_; }

  std::string describe() const override {
    return fmt::format("graph of {} switches, {} with nodes, and {} cables{}", switches_, text_.leaves.size(), cables_,
                       text_.has_tables() ? ", with forwarding tables" : "");
  }

private:
  const Wiring& wiring_;
  const SwitchId first_;
  const std::size_t first_bundle_, first_cable_;
  const GraphText text_;
  const int switches_;
  const std::size_t cables_;
  mutable ShortestPaths paths_;

  /// Gives up at a dead cable.
  bool follow_tables(SwitchId from, const Port& to, std::vector<WayId>& route) const {
    std::uint32_t pick = to.number;
    for (int hops = 0; from != to.at; from = wiring_.end_of(route.back())) {
      if (++hops > switches_) {
        throw InputError("fabric.forwarding sends traffic for a node on {} round in a loop through {}",
                         wiring_.switches[to.at], wiring_.switches[from]);
      }
      const std::optional<WayId> way = text_.forwarded(from, to);
      route.push_back(way ? *way : paths_.step(from, to.at, pick));
      if (wiring_.cable_of(route.back()).is_dead()) {
        return false;
      }
    }
    return true;
  }
};

} // namespace

std::unique_ptr<Topology> make_graph(const FabricPlan& plan, Wiring& wiring) {
  return std::make_unique<Graph>(plan, wiring);
}

} // namespace fabricast
