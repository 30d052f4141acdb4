#include <algorithm>
#include <cmath>
#include <sstream>

#include <fmt/format.h>

#include "platforms/fabric/kinds.hpp"
#include "platforms/input.hpp"
#include "platforms/options.hpp"

namespace fabricast {
namespace {

/// As near to equal as will hold `routers`.
std::vector<int> even_sides(int routers, int dimensions) {
  std::vector<int> sides;
  for (; dimensions > 0; --dimensions) {
    sides.push_back(static_cast<int>(std::ceil(std::pow(routers, 1.0 / dimensions) - 1e-9)));
    routers = divide_up(routers, sides.back());
  }
  return sides;
}

std::vector<int> read_sides(std::string text, int routers) {
  std::ranges::replace(text, 'X', 'x');
  std::istringstream words(text + "x");
  std::vector<int> sides;
  double product = 1;
  for (std::string word; std::getline(words, word, 'x');) {
    sides.push_back(parse_index(word).value_or(0));
    product *= sides.back();
  }
  if (!(product >= 1 && product <= most_nodes)) {
    throw InputError("write fabric.shape like 8x8x4, with at most {} routers in all", most_nodes);
  }
  if (product < routers) {
    throw InputError("a torus of {} has {} routers, but the nodes need {}; enlarge it or raise fabric.nodes-per-leaf",
                     text, product, routers);
  }
  return sides;
}

struct Axis {
  int side = 1;
  int stride = 1;            // between the numbers of neighbouring routers
  std::vector<Cables> ahead; // by router: to its next neighbour

  int coordinate(int router) const { return router / stride % side; }
  int next(int router, int here) const { return here + 1 == side ? router - here * stride : router + stride; }
};

/// Routers on a grid whose every row is a ring. A route goes the shorter way round one dimension after another.
class Torus final : public Topology {
public:
  Torus(const FabricPlan& plan, Wiring& wiring)
      : deal_(plan, 1), first_(static_cast<SwitchId>(wiring.switches.size())) {
    const Values& values = plan.values();
    if (plan.is_adaptive()) {
      throw InputError(
          "a torus has no set of cables that ideal adaptive routing could share as one link; set "
          "fabric.routing to static or hashed");
    }
    const Value* shape = values.find("fabric.shape");
    sides_ = shape != nullptr ? located(shape->place, [&] { return read_sides(shape->text, deal_.switches()); })
                              : even_sides(deal_.switches(), values.integer("fabric.dimensions"));
    const int nics = divide_up(deal_.most_ports(), deal_.most_nodes());
    cables_ = static_cast<int>(values.number_or("fabric.local-cables", nics));
    for (const int side : sides_) {
      if (side > 1) {
        axes_.push_back({side, routers_});
        routers_ *= side;
      }
    }
    check_cable_count(static_cast<double>(axes_.size()) * routers_ * cables_);
    add_routers(plan.prefix, wiring);
    for (Axis& axis : axes_) {
      add_rings(plan, axis, wiring);
    }
  }

  Port port(NodeRef node, int nic) const override {
    const Port dealt = deal_.port(node, nic);
    return {first_ + dealt.at, dealt.number};
  }

  SwitchId gateway() const override { return first_; }

  void append_route(SwitchId from, Port to, std::uint32_t pick, std::vector<WayId>& route) const override {
    const bool is_static = pick == to.number;
    const std::size_t first_axis = is_static ? 0 : (pick >> 8U) % axes_.size();
    int router = from - first_;
    for (std::size_t turn = 0; turn < axes_.size(); ++turn) {
      const Axis& axis = axes_[(first_axis + turn) % axes_.size()];
      int here = axis.coordinate(router);
      const int there = axis.coordinate(to.at - first_);
      const int ahead = there < here ? there - here + axis.side : there - here;
      const bool on_a_tie = axis.side == 2 ? here == 1 : (is_static ? there : pick >> (31 - turn)) % 2 == 1;
      const bool backward = 2 * ahead == axis.side ? on_a_tie : 2 * ahead > axis.side;
      const std::uint32_t cable = pick % axis.ahead.front().count;
      while (here != there) {
        const int stepped = backward ? (here == 0 ? axis.side : here) - 1 : here + 1 == axis.side ? 0 : here + 1;
        const int neighbour = router + (stepped - here) * axis.stride;
        route.push_back(axis.ahead[backward ? neighbour : router].way(cable, backward));
        router = neighbour;
        here = stepped;
      }
    }
  }

  /// Routes stay in the box round their ends, but for the dimensions in which it spans half a ring.
  void mark_crossed(const std::vector<SwitchId>& ends, std::vector<bool>& crossed) const override {
    std::vector<bool> inside(routers_, true);
    for (const Axis& axis : axes_) {
      const auto coordinate = [&](SwitchId end) { return axis.coordinate(end - first_); };
      const auto [lowest, highest] = std::ranges::minmax(ends, {}, coordinate);
      const int low = coordinate(lowest);
      const int high = coordinate(highest);
      for (int router = 0; 2 * (high - low) < axis.side && router < routers_; ++router) {
        inside[router] = inside[router] && axis.coordinate(router) >= low && axis.coordinate(router) <= high;
      }
    }
    std::copy(inside.begin(), inside.end(), crossed.begin() + first_);
  }

  int switches() const override { return routers_; }

  std::string describe() const override {
    return fmt::format("torus of {} routers, nodes per router {}, cables between neighbours {}", fmt::join(sides_, "x"),
                       deal_.most_nodes(), cables_);
  }

private:
  const NodeDeal deal_;
  const SwitchId first_;
  std::vector<int> sides_;
  std::vector<Axis> axes_; // without the sides of 1
  int routers_ = 1;
  int cables_ = 1; // between neighbours

  void add_routers(const std::string& prefix, Wiring& wiring) const {
    std::vector<int> coordinates(axes_.size());
    for (int router = 0; router < routers_; ++router) {
      std::ranges::transform(axes_, coordinates.begin(), [&](const Axis& axis) { return axis.coordinate(router); });
      wiring.add_switch(fmt::format("{}router{}", prefix, fmt::join(coordinates, "_")));
    }
  }

  /// Both arcs of a ring of two join the same routers, and so are one bundle.
  void add_rings(const FabricPlan& plan, Axis& axis, Wiring& wiring) const {
    const std::vector<Link> cables = plan.cables(axis.side == 2 ? 2 * cables_ : cables_);
    axis.ahead.resize(routers_);
    for (int router = 0; router < routers_; ++router) {
      const int here = axis.coordinate(router);
      if (axis.side > 2 || here == 0) {
        axis.ahead[router] = wiring.join(first_ + router, first_ + axis.next(router, here), cables).cables;
      }
    }
  }
};

} // namespace

std::unique_ptr<Topology> make_torus(const FabricPlan& plan, Wiring& wiring) {
  return std::make_unique<Torus>(plan, wiring);
}

} // namespace fabricast
