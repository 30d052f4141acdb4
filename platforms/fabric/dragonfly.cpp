#include <algorithm>
#include <cmath>

#include "platforms/fabric/kinds.hpp"
#include "sim/errors.hpp"

namespace fabricast {
namespace {

/// A route between groups takes two local hops for one global hop, so a balanced group has twice the local bandwidth.
constexpr double local_hops = 2;

int whole_cables(double cables) {
  check_cable_count(cables);
  return std::max(1, static_cast<int>(std::ceil(cables - 1e-9)));
}

/// Groups of switches, with global cables between every two groups, and minimal routes. In a dragonfly the routers of
/// a group are cabled each to each, and hold both nodes and global cables. In a dragonfly+ a group is a fat tree whose
/// leaves hold the nodes and whose spines hold the global cables. Either way, the holders of global cables are "exits".
class Dragonfly final : public Topology {
public:
  Dragonfly(const FabricPlan& plan, Wiring& wiring, bool is_plus)
      : is_plus_(is_plus),
        deal_(plan, plan.values().integer("fabric.nodes-per-leaf")),
        first_(static_cast<SwitchId>(wiring.switches.size())) {
    choose_sizes(plan.values());
    for (int group = 0; group < groups_; ++group) {
      add_group(plan, group, wiring);
    }
    add_global_cables(plan, wiring);
  }

  Port port(NodeRef node, int nic) const override {
    const Port dealt = deal_.port(node, nic);
    return {first_ + dealt.at / leaves_ * members_ + dealt.at % leaves_, dealt.number};
  }

  SwitchId gateway() const override { return first_; }

  void append_route(SwitchId from, Port to, std::uint32_t pick, std::vector<WayId>& route) const override {
    const auto [source_group, source] = std::div(from - first_, members_);
    const auto [target_group, target] = std::div(to.at - first_, members_);
    if (source_group == target_group) {
      const int via = is_plus_ ? first_exit_ + static_cast<int>(pick % exits_) : target;
      const std::uint32_t cable = (is_plus_ ? pick / exits_ : pick) % local_cables_;
      append_local(source_group, source, via, cable, route);
      append_local(source_group, via, target, cable, route);
      return;
    }
    const auto [cable, lane] = std::div(static_cast<int>(pick % global_cables_), exits_);
    const std::uint32_t local_cable = pick / lanes_ % local_cables_;
    const auto [low, high] = std::minmax(source_group, target_group);
    append_local(source_group, source, exit_of(source_group, target_group, lane), local_cable, route);
    route.push_back(global_[pair_number(low, high) * lanes_ + lane].way(cable, source_group > target_group));
    append_local(target_group, exit_of(target_group, source_group, lane), target, local_cable, route);
  }

  void mark_crossed(const std::vector<SwitchId>& ends, std::vector<bool>& crossed) const override {
    const auto group_start = [&](SwitchId end) { return end - (end - first_) % members_; };
    const bool takes_exits = is_plus_ || group_start(ends.front()) != group_start(ends.back());
    for (const SwitchId end : ends) {
      crossed[end] = true;
      std::fill_n(crossed.begin() + group_start(end) + first_exit_, takes_exits ? exits_ : 0, true);
    }
  }

  int switches() const override { return groups_ * members_; }

  std::string describe() const override {
    const std::string members =
        is_plus_ ? fmt::format("{} leaves and {} spines", leaves_, exits_) : fmt::format("{} routers", leaves_);
    return fmt::format("dragonfly{} of {} groups of {}, {} nodes per {}, {} local and {} global cables for each pair",
                       is_plus_ ? "+" : "", groups_, members, deal_.most_nodes(), is_plus_ ? "leaf" : "router",
                       local_cables_, groups_ > 1 ? global_cables_ : 0);
  }

private:
  const bool is_plus_;
  const NodeDeal deal_;
  const SwitchId first_;
  int groups_ = 1;
  int leaves_ = 1, exits_ = 1, first_exit_ = 0, members_ = 1; // of a group, whose switches with nodes come first
  int local_cables_ = 1, global_cables_ = 1;                  // between two switches, and between two groups
  int lanes_ = 1;                                             // pairs of exits between two groups
  std::vector<Cables> local_;                                 // by group, then `local_number`
  std::vector<Cables> global_;                                // by pair of groups, then lane

  static std::size_t pair_number(std::size_t low, std::size_t high) { return high * (high - 1) / 2 + low; }

  std::size_t local_number(std::size_t low, std::size_t high) const {
    return is_plus_ ? (high - leaves_) * leaves_ + low : pair_number(low, high);
  }

  std::size_t local_bundles() const { return local_number(0, members_); }

  /// A group's global cables are dealt round its exits, those to one group after another.
  int exit_of(int group, int other, int lane) const {
    return first_exit_ + ((other < group ? other : other - 1) * global_cables_ + lane) % exits_;
  }

  void append_local(int group, int from, int to, std::uint32_t cable, std::vector<WayId>& route) const {
    if (from != to) {
      route.push_back(
          local_[group * local_bundles() + local_number(std::min(from, to), std::max(from, to))].way(cable, from > to));
    }
  }

  void choose_sizes(const Values& values) {
    const double ports = deal_.most_ports();
    const double taper = values.number("fabric.taper");
    const auto given_or = [&](std::string_view key, double usual) {
      return values.has(key) ? values.integer(key) : whole_cables(usual);
    };
    leaves_ = given_or("fabric.group-size", std::sqrt(deal_.switches()));
    groups_ = divide_up(deal_.switches(), leaves_);
    local_cables_ = given_or("fabric.local-cables", is_plus_ ? 1 : local_hops * ports / std::max(1, leaves_ - 1));
    exits_ = is_plus_ ? whole_cables(ports / taper / local_cables_) : leaves_;
    first_exit_ = is_plus_ ? leaves_ : 0;
    members_ = first_exit_ + exits_;
    const double leaving = leaves_ * ports / taper / (is_plus_ ? values.number("fabric.pod-taper") : 1);
    global_cables_ = given_or("fabric.global-cables", leaving / std::max(1, groups_ - 1));
    lanes_ = std::min(global_cables_, exits_);
    check_cable_count(static_cast<double>(local_bundles()) * groups_ * local_cables_ +
                      static_cast<double>(pair_number(0, groups_)) * global_cables_);
  }

  void add_group(const FabricPlan& plan, int group, Wiring& wiring) {
    const std::string name = fmt::format("{}group{}", plan.prefix, group);
    const SwitchId first = first_ + group * members_;
    for (int member = 0; member < members_; ++member) {
      const char* role = !is_plus_ ? "router" : member < leaves_ ? "leaf" : "spine";
      wiring.add_switch(fmt::format("{}.{}{}", name, role, member < leaves_ ? member : member - leaves_));
    }
    const bool is_adaptive = plan.is_adaptive();
    const PoolId whole_group = is_adaptive && !is_plus_ ? wiring.add_pool(name + ".local") : no_pool;
    std::vector<std::array<Bundle::Pools, 2>> pools(leaves_, {{{whole_group, no_pool}, {whole_group, no_pool}}});
    const std::vector<Link> cables = plan.cables(local_cables_);
    for (int high = first_exit_; high < members_; ++high) {
      for (int low = 0; low < std::min(high, leaves_); ++low) {
        Bundle& bundle = wiring.join(first + low, first + high, cables);
        if (is_adaptive && is_plus_ && high == first_exit_) {
          wiring.pool_as_trunk(bundle, wiring.switches[first + low]);
          pools[low] = bundle.pools;
        }
        bundle.pools = pools[low];
        local_.push_back(bundle.cables);
      }
    }
  }

  void add_global_cables(const FabricPlan& plan, Wiring& wiring) {
    std::vector<PoolId> out(groups_, no_pool);
    std::vector<PoolId> in(groups_, no_pool);
    for (int group = 0; plan.is_adaptive() && group < groups_; ++group) {
      out[group] = wiring.add_pool(fmt::format("{}group{}.out", plan.prefix, group));
      in[group] = wiring.add_pool(fmt::format("{}group{}.in", plan.prefix, group));
    }
    std::vector<std::vector<Link>> lanes;
    lanes.reserve(lanes_);
    for (int lane = 0; lane < lanes_; ++lane) {
      lanes.push_back(plan.cables(divide_up(global_cables_ - lane, exits_)));
    }
    for (int high = 1; high < groups_; ++high) {
      for (int low = 0; low < high; ++low) {
        for (int lane = 0; lane < lanes_; ++lane) {
          Bundle& bundle = wiring.join(first_ + low * members_ + exit_of(low, high, lane),
                                       first_ + high * members_ + exit_of(high, low, lane), lanes[lane]);
          bundle.pools = {{{out[low], in[high]}, {out[high], in[low]}}};
          global_.push_back(bundle.cables);
        }
      }
    }
  }
};

} // namespace

std::unique_ptr<Topology> make_dragonfly(const FabricPlan& plan, Wiring& wiring) {
  return std::make_unique<Dragonfly>(plan, wiring, false);
}

std::unique_ptr<Topology> make_dragonfly_plus(const FabricPlan& plan, Wiring& wiring) {
  return std::make_unique<Dragonfly>(plan, wiring, true);
}

} // namespace fabricast
