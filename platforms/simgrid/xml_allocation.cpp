#include "platforms/simgrid/xml_allocation.hpp"

#include <algorithm>

#include <simgrid/kernel/routing/NetPoint.hpp>
#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/Host.hpp>
#include <simgrid/s4u/Link.hpp>

#include "sim/errors.hpp"
#include "sim/simgrid/engine.hpp"

namespace fabricast {

namespace s4u = simgrid::s4u;

namespace {

using simgrid::kernel::routing::NetPoint;
using simgrid::kernel::routing::NetZoneImpl;

/// Opens the two steps of SimGrid's routing that tell of a missing route, where `route_to` would abort.
struct ZoneSteps : NetZoneImpl {
  using NetZoneImpl::get_bypass_route;
  using NetZoneImpl::get_local_route;
};

/// From the root down to the zone that holds `point`.
std::vector<NetZoneImpl*> zones_around(const NetPoint* point) {
  std::vector<NetZoneImpl*> zones;
  for (NetZoneImpl* zone = point->get_englobing_zone(); zone != nullptr; zone = zone->get_parent()) {
    zones.insert(zones.begin(), zone);
  }
  return zones;
}

/// Whether every pair of zones on the way has a route. Gaps inside one zone are harmless to ask about.
bool zones_are_joined(const NetPoint* from, const NetPoint* to) {
  const std::vector<NetZoneImpl*> sources = zones_around(from);
  const std::vector<NetZoneImpl*> targets = zones_around(to);
  const auto [source, target] = std::ranges::mismatch(sources, targets);
  NetZoneImpl* common = *std::prev(source);
  if (std::string_view(typeid(*common).name()).ends_with("EmptyZoneE")) { // routing="None"; the class is private
    return false;
  }
  if (source == sources.end() || target == targets.end()) {
    return true;
  }
  simgrid::kernel::routing::Route step;
  (common->*&ZoneSteps::get_local_route)((*source)->get_netpoint(), (*target)->get_netpoint(), &step, nullptr);
  if (step.gw_src_ == nullptr || step.gw_dst_ == nullptr) {
    std::unordered_set<NetZoneImpl*> crossed;
    return (common->*&ZoneSteps::get_bypass_route)(from, to, step.link_list_, nullptr, crossed);
  }
  return (from == step.gw_src_ || zones_are_joined(from, step.gw_src_)) &&
         (to == step.gw_dst_ || zones_are_joined(step.gw_dst_, to));
}

} // namespace

XmlAllocation::XmlAllocation(std::string path, const std::vector<Member>& members) : path_(std::move(path)) {
  literal = true;
  for (const auto& [host, node] : members) {
    const auto id = static_cast<EndpointId>(hosts_.size());
    hosts_.push_back(host);
    endpoints.push_back({node, Device::cpu, id});
    nodes = std::max(nodes, node + 1);
    // A self-route of one link is a loopback; a longer one may share its links with the network.
    if (const std::vector<s4u::Link*> self_route = simgrid_route(id, id); self_route.size() == 1) {
      add_link(self_route.front(), Cause::memory);
    }
  }
  for (const s4u::Link* link : simgrid_engine().get_all_links()) {
    add_link(link, Cause::fabric);
  }
  // A host that is cut off shows here, before any time is spent on the run.
  std::vector<LinkId> route;
  for (EndpointId id = 1; id < std::ssize(hosts_); ++id) {
    XmlAllocation::append_route(id - 1, id, route);
    route.clear();
  }
}

void XmlAllocation::add_link(const s4u::Link* original, Cause kind) {
  if (ids_.try_emplace(original, static_cast<LinkId>(links.size())).second) {
    const bool shared = original->get_sharing_policy() != s4u::Link::SharingPolicy::FATPIPE;
    Link link{.latency = original->get_latency(), .kind = kind};
    (shared ? link.bandwidth : link.flow_limit) = original->get_bandwidth();
    links.push_back(link);
    originals_.push_back(original);
  }
}

std::vector<s4u::Link*> XmlAllocation::simgrid_route(EndpointId from, EndpointId to) const {
  std::vector<s4u::Link*> route;
  try {
    if (zones_are_joined(hosts_[from]->get_netpoint(), hosts_[to]->get_netpoint())) {
      hosts_[from]->route_to(hosts_[to], route, nullptr);
    }
  } catch (const std::invalid_argument&) { // Floyd and Dijkstra zones throw where Full ones give nothing
    route.clear();
  }
  if (route.empty() && from == to) {
    route.push_back(s4u::Link::by_name("__loopback__"));
  }
  return route;
}

void XmlAllocation::append_route(EndpointId from, EndpointId to, std::vector<LinkId>& route) const {
  const std::vector<s4u::Link*> found = simgrid_route(from, to);
  if (found.empty()) {
    throw InputError("{}: there is no route from '{}' to '{}'; add one, or leave a host out with --hostfile", path_,
                     hosts_[from]->get_name(), hosts_[to]->get_name());
  }
  for (const s4u::Link* link : found) {
    if (!(link->get_bandwidth() > 0)) {
      throw InputError("{}: link '{}' has no bandwidth; give it one above zero", path_, link->get_name());
    }
    route.push_back(ids_.at(link));
  }
}

PathClass XmlAllocation::path_class(EndpointId from, EndpointId to) const {
  if (endpoints[from].node != endpoints[to].node) {
    return PathClass::network;
  }
  return from == to ? PathClass::self : PathClass::node;
}

std::string XmlAllocation::link_name(LinkId link) const {
  return originals_[link]->get_name();
}

} // namespace fabricast
