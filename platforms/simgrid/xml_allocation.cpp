#include "platforms/simgrid/xml_allocation.hpp"

#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/Host.hpp>
#include <simgrid/s4u/Link.hpp>

#include "sim/errors.hpp"
#include "sim/simgrid/engine.hpp"

namespace fabricast {

namespace s4u = simgrid::s4u;

XmlAllocation::XmlAllocation(std::string path, std::vector<s4u::Host*> hosts)
    : path_(std::move(path)), hosts_(std::move(hosts)) {
  literal = true;
  nodes = static_cast<std::int32_t>(hosts_.size());
  for (std::int32_t node = 0; node < nodes; ++node) {
    endpoints.push_back({node, Device::cpu, node});
    // A self-route of one link is a loopback; a longer one may share its links with the network.
    if (const std::vector<s4u::Link*> self_route = simgrid_route(node, node); self_route.size() == 1) {
      add_link(self_route.front(), Cause::memory);
    }
  }
  for (const s4u::Link* link : simgrid_engine().get_all_links()) {
    add_link(link, Cause::fabric);
  }
  // A host that is cut off shows here, before any time is spent on the run.
  std::vector<LinkId> route;
  for (std::int32_t node = 1; node < nodes; ++node) {
    XmlAllocation::append_route(node - 1, node, route);
    route.clear();
  }
}

void XmlAllocation::add_link(const s4u::Link* original, Cause kind) {
  if (ids_.try_emplace(original, static_cast<LinkId>(links.size())).second) {
    const bool shared = original->get_sharing_policy() != s4u::Link::SharingPolicy::FATPIPE;
    const BytesPerSecond rate = original->get_bandwidth();
    links.push_back({shared ? rate : unlimited, shared ? unlimited : rate, original->get_latency(), kind});
    originals_.push_back(original);
  }
}

std::vector<s4u::Link*> XmlAllocation::simgrid_route(EndpointId from, EndpointId to) const {
  std::vector<s4u::Link*> route;
  try {
    hosts_[from]->route_to(hosts_[to], route, nullptr);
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

std::string XmlAllocation::link_name(LinkId link) const {
  return originals_[link]->get_name();
}

} // namespace fabricast
