#include "platforms/fabric/fabric.hpp"

#include <algorithm>

#include "platforms/fabric/kinds.hpp"
#include "platforms/faults.hpp"
#include "platforms/input.hpp"
#include "sim/dice.hpp"

namespace fabricast {
namespace {

/// Where one of two equal paths is alive, all of these miss it once in 65,536 times, and a detour is taken instead.
constexpr int tries_at_equal_paths = 16;

/// Takes out of a route, from `first` on, every part that returns to where it began.
void erase_loops(const Wiring& wiring, std::ptrdiff_t first, std::vector<WayId>& route) {
  for (auto start = route.begin() + first; start != route.end();) {
    const auto closing =
        std::find_if(start, route.end(), [&](WayId way) { return wiring.end_of(way) == wiring.start_of(*start); });
    start = closing == route.end() ? start + 1 : route.erase(start, closing + 1);
  }
}

} // namespace

Fabric::Fabric(const Machine& machine, std::vector<int> counts, std::uint64_t seed)
    : machine_(machine), counts_(std::move(counts)), seed_(scatter(seed)) {
  add_parts();
  add_bridges();
  damage_cables(machine, wiring_);
  has_dead_cables_ = std::ranges::any_of(wiring_.cables, &Cable::is_dead);
  islands_ = islands_of(wiring_, [](const Cable& cable) { return !cable.is_dead(); });
  add_channels();
}

void Fabric::add_parts() {
  for (int node_class = 0; node_class < std::ssize(counts_); ++node_class) {
    const int fabric = machine_.classes[node_class].fabric;
    part_of_class_.push_back(fabric == node_class ? static_cast<int>(parts_.size()) : part_of_class_[fabric]);
    if (fabric == node_class) {
      parts_.push_back({{machine_}});
    }
    parts_[part_of_class_.back()].plan.counts[node_class] = counts_[node_class];
  }
  for (Part& part : parts_) {
    const Values& values = part.plan.values();
    part.plan.prefix = parts_.size() > 1 ? values.text("fabric.name") + "." : "";
    part.topology = kind_of(machine_.classes[part.plan.counts.begin()->first]).make(part.plan, wiring_);
    part.is_hashed = values.choice<Routing>("fabric.routing") == Routing::hashed;
  }
}

void Fabric::add_bridges() {
  if (parts_.size() == 1) {
    return;
  }
  bridges_ = wiring_.add_switch("bridges");
  for (Part& part : parts_) {
    const NodeClass& first = machine_.classes[part.plan.counts.begin()->first];
    Link link = part.plan.link(first.port_rate(), first.values.number("fabric.bridge-cables"));
    link.latency /= 2; // out of one fabric and into another is one hop
    Bundle& bundle = wiring_.join(part.topology->gateway(), bridges_, {link});
    bundle.trunk = part.plan.prefix + "bridge";
    part.bridge = bundle.cables;
  }
}

/// A pool carries what its cables do together, and gives no flow more than the best of them.
void Fabric::add_channels() {
  channels.resize(wiring_.ways() + wiring_.pools.size(), {.bandwidth = 0, .flow_limit = 0});
  for (WayId way = 0; way < wiring_.ways(); ++way) {
    const Link& cable = channels[way] = wiring_.cable_of(way).link;
    const Bundle::Pools& pools = wiring_.pools_of(way);
    for (const PoolId id : pools) {
      if (id != no_pool) {
        Link& pool = channels[wiring_.ways() + id];
        pool.bandwidth += cable.bandwidth;
        pool.flow_limit = std::max(pool.flow_limit, std::min(cable.bandwidth, cable.flow_limit));
        pool.latency = pools[1] == no_pool ? cable.latency : cable.latency / 2;
      }
    }
  }
}

std::array<Fabric::ChannelId, 2> Fabric::channels_of(WayId way) const {
  const auto [first, second] = wiring_.pools_of(way);
  return {first == no_pool ? way : wiring_.ways() + first, second == no_pool ? no_channel : wiring_.ways() + second};
}

std::string Fabric::channel_name(ChannelId channel) const {
  return channel < wiring_.ways() ? wiring_.way_name(channel) : wiring_.pools[channel - wiring_.ways()];
}

Fabric::Plug Fabric::plug(NodeRef node, int nic) const {
  const std::int32_t part = part_of_class_[node.node_class];
  return {parts_[part].topology->port(node, nic), part,
          scatter(scatter(scatter(seed_ + node.node_class) + node.index) + nic)};
}

void Fabric::append_route(const Plug& from, const Plug& to, std::vector<WayId>& route) const {
  const auto pick_in = [&](const Part& part) {
    return part.is_hashed ? static_cast<std::uint32_t>(scatter(3 * from.hash + to.hash)) : to.port.number;
  };
  const Part& source = parts_[from.fabric];
  const Part& target = parts_[to.fabric];
  SwitchId entry = from.port.at;
  if (from.fabric != to.fabric) {
    append_part(source, entry, {source.topology->gateway(), ~to.port.number}, pick_in(source), route);
    route.insert(route.end(), {source.bridge.way(0, false), target.bridge.way(0, true)});
    entry = target.topology->gateway();
  }
  append_part(target, entry, to.port, pick_in(target), route);
}

/// A route that meets a dead cable moves to an equal path. Failing that, it takes the shortest way round.
void Fabric::append_part(const Part& part, SwitchId from, Port to, std::uint32_t pick,
                         std::vector<WayId>& route) const {
  if (from == to.at) {
    return;
  }
  const std::ptrdiff_t first = std::ssize(route);
  part.topology->append_route(from, to, pick, route);
  if (!has_dead_cables_) {
    return;
  }
  const auto is_dead = [&](WayId way) { return wiring_.cable_of(way).is_dead(); };
  const auto first_dead = [&] { return std::find_if(route.begin() + first, route.end(), is_dead); };
  for (int tries = 0; tries < tries_at_equal_paths && first_dead() != route.end(); ++tries) {
    route.resize(first);
    pick = static_cast<std::uint32_t>(scatter(pick));
    part.topology->append_route(from, to, pick, route);
  }
  if (const auto dead = first_dead(); dead != route.end()) {
    const auto rest = std::find_if(route.rbegin(), route.rend(), is_dead).base();
    std::vector<WayId> detour;
    detours_.append_route(wiring_.start_of(*dead), wiring_.end_of(*std::prev(rest)), pick, detour);
    route.insert(route.erase(dead, rest), detour.begin(), detour.end());
    erase_loops(wiring_, first, route);
  }
}

bool Fabric::routes_by_source() const {
  return std::ranges::any_of(parts_, &Part::is_hashed);
}

std::vector<WayId> Fabric::ways_among(const std::vector<Plug>& plugs) const {
  std::map<std::int32_t, std::vector<SwitchId>> ends; // by fabric
  for (const Plug& each : plugs) {
    ends[each.fabric].push_back(each.port.at);
  }
  std::vector<bool> crossed(wiring_.switches.size());
  for (auto& [fabric, switches] : ends) {
    const Topology& topology = *parts_[fabric].topology;
    if (ends.size() > 1) {
      switches.push_back(topology.gateway());
      crossed[bridges_] = true;
    }
    std::ranges::sort(switches);
    switches.erase(std::unique(switches.begin(), switches.end()), switches.end());
    crossed[switches.front()] = true;
    if (switches.size() > 1) {
      topology.mark_crossed(switches, crossed);
    }
  }
  const auto is_crossed = [&](WayId way) { return crossed[wiring_.start_of(way)] && crossed[wiring_.end_of(way)]; };
  bool has_detours = false; // which may lead anywhere
  for (WayId way = 0; has_dead_cables_ && way < wiring_.ways(); ++way) {
    has_detours = has_detours || (is_crossed(way) && wiring_.cable_of(way).is_dead());
  }
  std::vector<WayId> ways;
  for (WayId way = 0; way < wiring_.ways(); ++way) {
    if ((has_detours || is_crossed(way)) && !wiring_.cable_of(way).is_dead()) {
      ways.push_back(way);
    }
  }
  return ways;
}

int Fabric::switches() const {
  int sum = 0;
  for (const Part& part : parts_) {
    sum += part.topology->switches();
  }
  return sum;
}

std::vector<std::string> Fabric::describe() const {
  std::vector<std::string> lines;
  for (const Part& part : parts_) {
    const Values& values = part.plan.values();
    const std::string routing =
        part.topology->switches() > 1 ? fmt::format(", {} routing", values.text("fabric.routing")) : "";
    lines.push_back(fmt::format("{}: NICs of {}, {}{}", values.text("fabric.name"),
                                part.plan.values_of("nic.bandwidth"), part.topology->describe(), routing));
  }
  return lines;
}

} // namespace fabricast
