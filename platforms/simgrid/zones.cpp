#include "platforms/simgrid/zones.hpp"

#include <algorithm>
#include <map>

#include "platforms/node/share.hpp"
#include "platforms/simgrid/xml_writer.hpp"
#include "sim/errors.hpp"

namespace fabricast {
namespace {

constexpr std::size_t most_nodes_on_switch = 2048; // SimGrid loads a Floyd zone in cubic time
constexpr std::size_t most_routes_tried = 16;      // for each element allowed, as most routes need none

using Element = XmlWriter::Element;
using Hosts = std::vector<EndpointId>;

struct Switch {
  std::string name;
  Door door;                           // short names, since every bypass route repeats them
  std::map<std::int32_t, Hosts> nodes; // the hosts of each whose NIC is here

  EndpointId first_host() const { return nodes.begin()->second.front(); }
};

class ZoneWriter {
public:
  ZoneWriter(const MachineAllocation& allocation, const Hosts& hosts, std::size_t most_elements)
      : allocation_(allocation), file_(allocation, most_elements), hosts_of_(allocation.nodes) {
    for (const EndpointId host : hosts) {
      const SwitchId id = allocation.switch_of(host);
      Switch& hub = switches_[id];
      hub.name = allocation.fabric()->wiring().switches[id];
      hub.door = {fmt::format("z{}", id), fmt::format("s{}", id)};
      hub.nodes[node_of(host)].push_back(host);
      hosts_of_[node_of(host)].push_back(host);
    }
    const std::size_t sources = allocation.fabric()->routes_by_source() ? hosts_of_.size() : switches_.size();
    file_.check_room(
        std::max(2 * switches_.size() * (switches_.size() - 1), sources * hosts.size() / most_routes_tried));
  }

  std::string write() {
    Element root = file_.add_root(allocation_.machine().name);
    for (const auto& [id, hub] : switches_) {
      add_switch(root, hub);
    }
    for (const auto& [from_id, from] : switches_) {
      for (const auto& [to_id, to] : switches_) {
        if (from_id != to_id && allocation_.nodes > 1) { // a lone node has no links in the fabric
          add_trunk_routes(root, from, to);
        }
      }
    }
    for (const Hosts& hosts : hosts_of_) {
      add_routes_across_rails(root, hosts);
    }
    return file_.text();
  }

private:
  const MachineAllocation& allocation_;
  XmlWriter file_;
  std::vector<Hosts> hosts_of_; // by node
  std::map<SwitchId, Switch> switches_;

  std::int32_t node_of(EndpointId host) const { return allocation_.endpoints[host].node; }

  const NodeClass& class_of(EndpointId host) const {
    return allocation_.machine().classes[allocation_.node_ref(node_of(host)).node_class];
  }

  /// Bypass routes lead to zones, and routing tells a node's NICs apart, so there each host needs a zone.
  bool has_host_zones(EndpointId host) const { return class_of(host).nics > 1; }

  Door door_of(EndpointId host) const {
    return {has_host_zones(host) ? fmt::format("h{}", host) : "", allocation_.host_name(host)};
  }

  /// A bypass from a host itself would begin with the host's route to itself.
  static Door side_door_of(EndpointId host) { return {fmt::format("h{}", host), fmt::format("d{}", host)}; }

  bool is_whole_node(const Hosts& hosts) const { return hosts.size() == hosts_of_[node_of(hosts.front())].size(); }

  std::string zone_of(const Hosts& hosts) const {
    const std::string node = allocation_.node_name(node_of(hosts.front()));
    return is_whole_node(hosts) ? node : fmt::format("{}.s{}", node, allocation_.switch_of(hosts.front()));
  }

  std::string narrowest_zone_of(EndpointId host) const {
    return has_host_zones(host) ? door_of(host).zone : allocation_.node_name(node_of(host));
  }

  Element zone_behind(Element parent, const Door& door) {
    return door.zone.empty() ? parent : file_.add(parent, "zone", {{"id", door.zone}, {"routing", "Full"}});
  }

  void add_host(Element zone, EndpointId host) {
    const Endpoint& endpoint = allocation_.endpoints[host];
    const NodeClass& node = class_of(host);
    const double share = allocation_.machine().faults.speed_of(allocation_.node_ref(endpoint.node));
    const FlopsPerSecond speed = processor_share(node, endpoint.device, {}, share).vector_peak.front();
    const int cores = endpoint.device == Device::gpu ? 1 : node.cores / node.sockets;
    Element element = file_.add(zone, "host",
                                {{"id", allocation_.host_name(host)},
                                 {"speed", fmt::format("{:.12g}Gf", speed / 1e9)},
                                 {"core", std::to_string(cores)}});
    file_.add(element, "prop", {{"id", "class"}, {"value", node.name}});
    file_.add(element, "prop", {{"id", "node"}, {"value", allocation_.node_name(endpoint.node)}});
  }

  Route route_between(EndpointId from, EndpointId to) const {
    Route route;
    allocation_.append_route(from, to, route);
    return route;
  }

  Door add_node(Element parent, const Hosts& hosts) {
    const std::string name = zone_of(hosts);
    Element zone = file_.add(parent, "zone", {{"id", name}, {"routing", "Full"}});
    const Door exit{has_host_zones(hosts.front()) ? name + ".exit" : "", name + ".gateway"};
    file_.add(zone_behind(zone, exit), "router", {{"id", exit.gateway}});
    std::vector<Element> homes;
    for (const EndpointId host : hosts) {
      homes.push_back(zone_behind(zone, door_of(host)));
      add_host(homes.back(), host);
    }
    for (std::size_t i = 0; i < hosts.size(); ++i) {
      const Door door = door_of(hosts[i]);
      const Door bare{"", door.gateway};
      if (!is_whole_node(hosts)) {
        const Door side{"", side_door_of(hosts[i]).gateway};
        file_.add(homes[i], "router", {{"id", side.gateway}});
        file_.add_route(homes[i], bare, side, {});
        file_.add_route(homes[i], side, bare, {});
      }
      Route out;
      Route in;
      allocation_.append_way_out(hosts[i], out);
      allocation_.append_way_in(hosts[i], in);
      file_.add_route(zone, door, exit, out);
      file_.add_route(zone, exit, door, in);
      for (const EndpointId other : hosts) {
        const bool is_self = other == hosts[i];
        file_.add_route(is_self ? homes[i] : zone, is_self ? bare : door, is_self ? bare : door_of(other),
                        route_between(hosts[i], other));
      }
    }
    return {name, exit.gateway};
  }

  void add_switch(Element root, const Switch& hub) {
    if (hub.nodes.size() > most_nodes_on_switch) {
      throw InputError("it has more than {} nodes on one switch", most_nodes_on_switch);
    }
    Element zone = file_.add(root, "zone", {{"id", hub.door.zone}, {"routing", "Floyd"}});
    file_.add(zone, "prop", {{"id", "name"}, {"value", hub.name}});
    const Door centre{hub.door.gateway + ".zone", hub.door.gateway};
    file_.add(zone_behind(zone, centre), "router", {{"id", centre.gateway}});
    std::vector<Door> nodes;
    nodes.reserve(hub.nodes.size());
    for (const auto& [node, hosts] : hub.nodes) {
      nodes.push_back(add_node(zone, hosts));
    }
    for (const Door& node : nodes) {
      file_.add_junction(zone, node, centre);
    }
  }

  Route trunks(EndpointId from, EndpointId to) const {
    Route route;
    allocation_.append_trunks(from, to, route);
    return route;
  }

  /// SimGrid takes the bypass to the narrowest zone: a node's overrides the `usual` route, and a host's the node's.
  void add_bypasses(Element root, EndpointId source, const Door& from, const Switch& to, const Route& usual) {
    for (const auto& [node, hosts] : to.nodes) {
      if (node == node_of(source) && from.zone == side_door_of(source).zone) {
        continue; // those routes stay inside the node
      }
      const Route to_node = trunks(source, hosts.front());
      if (to_node != usual) {
        file_.add_bypass(root, from, {zone_of(hosts), to.door.gateway}, to_node);
      }
      for (const EndpointId host : hosts) {
        if (const Route to_host = trunks(source, host); to_host != to_node) {
          file_.add_bypass(root, from, {door_of(host).zone, to.door.gateway}, to_host);
        }
      }
    }
  }

  /// One route for a pair of switches, and bypasses for the pairs of NICs that take other cables.
  void add_trunk_routes(Element root, const Switch& from, const Switch& to) {
    const Route usual = trunks(from.first_host(), to.first_host());
    file_.add_route(root, from.door, to.door, usual);
    if (!allocation_.fabric()->routes_by_source()) {
      add_bypasses(root, from.first_host(), from.door, to, usual);
      return;
    }
    for (const auto& [node, hosts] : from.nodes) {
      for (const EndpointId host : hosts) {
        if (has_host_zones(host) || host == hosts.front()) {
          add_bypasses(root, host, {narrowest_zone_of(host), from.door.gateway}, to, usual);
        }
      }
    }
  }

  /// The hosts of a node lie in the zones of their NICs' switches, but reach one another inside the node.
  void add_routes_across_rails(Element root, const Hosts& hosts) {
    for (const EndpointId from : hosts) {
      for (const EndpointId to : hosts) {
        if (allocation_.switch_of(from) != allocation_.switch_of(to)) {
          file_.add_bypass(root, side_door_of(from), side_door_of(to), route_between(from, to));
        }
      }
    }
  }
};

} // namespace

std::string simgrid_zones(const MachineAllocation& allocation, const std::vector<EndpointId>& hosts,
                          std::size_t most_elements) {
  return ZoneWriter(allocation, hosts, most_elements).write();
}

} // namespace fabricast
