#include "platforms/simgrid/export.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <sstream>

#include <pugixml.hpp>

#include "platforms/machine_allocation.hpp"
#include "platforms/node/share.hpp"
#include "sim/errors.hpp"

namespace fabricast {
namespace {

using Attributes = std::initializer_list<std::pair<const char*, std::string>>;
using Route = std::vector<LinkId>;

constexpr std::size_t most_routes = 1'000'000;
constexpr std::size_t most_nodes_on_switch = 2048; // SimGrid loads a Floyd zone in cubic time
constexpr const char* junction = "junction";       // SimGrid takes no empty route between zones

/// SimGrid's factors model TCP on Ethernet. A TCP-gamma of 0 would also lift the limits of FATPIPE links.
constexpr std::pair<const char*, const char*> no_tcp_corrections[] = {{"network/crosstraffic", "0"},
                                                                      {"network/TCP-gamma", "1e30"},
                                                                      {"network/weight-S", "0"},
                                                                      {"smpi/bw-factor", "0:1"},
                                                                      {"smpi/lat-factor", "0:1"}};

pugi::xml_node add(pugi::xml_node parent, const char* element, Attributes attributes) {
  pugi::xml_node child = parent.append_child(element);
  for (const auto& [name, value] : attributes) {
    child.append_attribute(name) = value.c_str();
  }
  return child;
}

/// A zone, and the host or router through which a route leaves or enters it. A bare host or router has no zone.
struct Door {
  std::string zone;
  std::string gateway;
};

struct Switch {
  std::string name;
  Door door;                                  // short names, since every bypass route repeats them
  std::vector<std::vector<EndpointId>> nodes; // the hosts of each

  EndpointId first_host() const { return nodes.front().front(); }
};

class Exporter {
public:
  Exporter(const std::shared_ptr<const Machine>& machine, const std::vector<int>& counts)
      : machine_(*machine), whole_(machine) {
    std::map<std::string, std::size_t> switch_numbers;
    for (int node_class = 0; node_class < std::ssize(counts); ++node_class) {
      const int hosts = static_cast<int>(whole_.routes_of_class(node_class).hosts().size());
      count_routes(std::size_t{1} * counts[node_class] * hosts * (hosts + 2));
      for (int index = 0; index < counts[node_class]; ++index) {
        const std::int32_t node = whole_.add_node({node_class, index});
        classes_.push_back(&machine_.classes[node_class]);
        std::vector<EndpointId> endpoints(hosts);
        for (int host = 0; host < hosts; ++host) {
          endpoints[host] = whole_.endpoint_at(node, host);
        }
        const auto [entry, is_new] =
            switch_numbers.try_emplace(whole_.switch_name(endpoints.front()), switches_.size());
        if (is_new) {
          switches_.push_back(
              {entry->first, {fmt::format("leaf{}", entry->second), fmt::format("s{}", entry->second)}});
        }
        switches_[entry->second].nodes.push_back(endpoints);
      }
    }
    count_routes(switches_.size() * switches_.size());
  }

  std::string write() {
    pugi::xml_document document;
    document.append_child(pugi::node_doctype).set_value("platform SYSTEM \"https://simgrid.org/simgrid.dtd\"");
    const pugi::xml_node platform = add(document, "platform", {{"version", "4.1"}});
    const pugi::xml_node config = add(platform, "config", {});
    for (const auto& [name, value] : no_tcp_corrections) {
      add(config, "prop", {{"id", name}, {"value", value}});
    }
    const pugi::xml_node root = add(platform, "zone", {{"id", "machine"}, {"routing", "Full"}});
    add(root, "prop", {{"id", "name"}, {"value", machine_.name}});
    add_links(add(root, "zone", {{"id", "links"}, {"routing", "None"}})); // first, for all other zones to use
    for (const Switch& each : switches_) {
      add_switch(root, each);
    }
    add_trunk_routes(root);
    std::ostringstream text;
    document.save(text, "", pugi::format_indent);
    return std::move(text).str();
  }

private:
  const Machine& machine_;
  MachineAllocation whole_;
  std::vector<const NodeClass*> classes_; // by node
  std::vector<Switch> switches_;
  std::vector<std::vector<std::string>> link_ids_; // one or two for each of our links
  std::size_t routes_ = 0;

  void count_routes(std::size_t more) {
    routes_ += more;
    if (routes_ > most_routes) {
      throw InputError(
          "the export would hold more than {} routes; use fewer nodes, more nodes per leaf, or --set "
          "fabric.routing=adaptive",
          most_routes);
    }
  }

  static void add_link(pugi::xml_node zone, const std::string& id, BytesPerSecond rate, Seconds latency, bool shared) {
    pugi::xml_node link = add(zone, "link",
                              {{"id", id},
                               {"bandwidth", fmt::format("{:.12g}GBps", rate / 1e9)},
                               {"latency", fmt::format("{:.12g}ns", latency * 1e9)}});
    if (!shared) {
      link.append_attribute("sharing_policy") = "FATPIPE";
    }
  }

  /// A limit for each flow is a FATPIPE, so a bond becomes two links in a row.
  void add_links(pugi::xml_node zone) {
    add_link(zone, junction, 1e21, 0, false);
    for (LinkId id = 0; id < std::ssize(whole_.links); ++id) {
      const Link& link = whole_.links[id];
      const bool shared = link.bandwidth != unlimited;
      std::vector<std::string> ids = {whole_.link_name(id)};
      add_link(zone, ids.front(), shared ? link.bandwidth : link.flow_limit, link.latency, shared);
      if (shared && link.flow_limit != unlimited) {
        ids.push_back(ids.front() + ".cable");
        add_link(zone, ids.back(), link.flow_limit, 0, false);
      }
      link_ids_.push_back(std::move(ids));
    }
  }

  void add_hops(pugi::xml_node element, const Route& route) const {
    for (const LinkId link : route) {
      for (const std::string& id : link_ids_[link]) {
        add(element, "link_ctn", {{"id", id}});
      }
    }
    if (route.empty()) {
      add(element, "link_ctn", {{"id", junction}});
    }
  }

  static pugi::xml_node add_between(pugi::xml_node zone, const char* element, const Door& from, const Door& to) {
    return add(zone, element, {{"src", from.zone}, {"dst", to.zone}, {"gw_src", from.gateway}, {"gw_dst", to.gateway}});
  }

  void add_route(pugi::xml_node zone, const Door& from, const Door& to, const Route& route) const {
    pugi::xml_node element = from.zone.empty() ? add(zone, "route", {{"src", from.gateway}, {"dst", to.gateway}})
                                               : add_between(zone, "zoneRoute", from, to);
    element.append_attribute("symmetrical") = "NO";
    add_hops(element, route);
  }

  /// Bypass routes lead to zones, and static routing tells a node's NICs apart, so there each host needs a zone.
  bool has_host_zones(EndpointId host) const { return classes_[whole_.endpoints[host].node]->nics > 1; }

  static Door door_of(const std::string& name, bool in_own_zone) { return {in_own_zone ? name + ".zone" : "", name}; }

  static pugi::xml_node zone_behind(pugi::xml_node parent, const Door& door) {
    return door.zone.empty() ? parent : add(parent, "zone", {{"id", door.zone}, {"routing", "Full"}});
  }

  void add_host(pugi::xml_node zone, EndpointId host) const {
    const Endpoint& endpoint = whole_.endpoints[host];
    const NodeClass& node = *classes_[endpoint.node];
    const FlopsPerSecond speed = processor_share(node, endpoint.device, {}).vector_peak.front();
    const int cores = endpoint.device == Device::gpu ? 1 : node.cores / node.sockets;
    const pugi::xml_node element = add(zone, "host",
                                       {{"id", whole_.host_name(host)},
                                        {"speed", fmt::format("{:.12g}Gf", speed / 1e9)},
                                        {"core", std::to_string(cores)}});
    add(element, "prop", {{"id", "class"}, {"value", node.name}});
    add(element, "prop", {{"id", "node"}, {"value", whole_.node_name(endpoint.node)}});
  }

  Door add_node(pugi::xml_node parent, const std::vector<EndpointId>& hosts) const {
    const bool wrapped = has_host_zones(hosts.front());
    const std::string name = whole_.node_name(whole_.endpoints[hosts.front()].node);
    const pugi::xml_node zone = add(parent, "zone", {{"id", name}, {"routing", "Full"}});
    const Door exit = door_of(name + ".gateway", wrapped);
    add(zone_behind(zone, exit), "router", {{"id", exit.gateway}});
    std::vector<pugi::xml_node> homes;
    for (const EndpointId host : hosts) {
      homes.push_back(zone_behind(zone, door_of(whole_.host_name(host), wrapped)));
      add_host(homes.back(), host);
    }
    for (std::size_t i = 0; i < hosts.size(); ++i) {
      const std::string host = whole_.host_name(hosts[i]);
      Route out;
      Route in;
      whole_.append_way_out(hosts[i], out);
      whole_.append_way_in(hosts[i], in);
      add_route(zone, door_of(host, wrapped), exit, out);
      add_route(zone, exit, door_of(host, wrapped), in);
      for (const EndpointId other : hosts) {
        const bool between_zones = wrapped && other != hosts[i];
        Route inner;
        whole_.append_route(hosts[i], other, inner);
        add_route(between_zones ? zone : homes[i], door_of(host, between_zones),
                  door_of(whole_.host_name(other), between_zones), inner);
      }
    }
    return {name, exit.gateway};
  }

  void add_switch(pugi::xml_node root, const Switch& hub) const {
    if (hub.nodes.size() > most_nodes_on_switch) {
      throw InputError(
          "an export may have at most {} nodes on one switch; use fewer, or a fat tree with smaller leaves",
          most_nodes_on_switch);
    }
    const pugi::xml_node zone = add(root, "zone", {{"id", hub.door.zone}, {"routing", "Floyd"}});
    add(zone, "prop", {{"id", "name"}, {"value", hub.name}});
    const Door centre = door_of(hub.door.gateway, true);
    add(zone_behind(zone, centre), "router", {{"id", centre.gateway}});
    std::vector<Door> nodes;
    nodes.reserve(hub.nodes.size());
    for (const std::vector<EndpointId>& hosts : hub.nodes) {
      nodes.push_back(add_node(zone, hosts));
    }
    for (const Door& node : nodes) {
      add_hops(add_between(zone, "zoneRoute", node, centre), {});
    }
  }

  Route trunks(const Switch& from, EndpointId to) const {
    Route route;
    whole_.append_trunks(from.first_host(), to, route);
    return route;
  }

  /// One route for each pair of switches, and a bypass for each destination that takes other trunks.
  void add_trunk_routes(pugi::xml_node root) {
    for (const Switch& from : switches_) {
      for (const Switch& to : switches_) {
        if (&from == &to) {
          continue;
        }
        const Route usual = trunks(from, to.first_host());
        add_route(root, from.door, to.door, usual);
        for (const std::vector<EndpointId>& hosts : to.nodes) {
          const bool wrapped = has_host_zones(hosts.front());
          for (const EndpointId host : std::span(hosts).first(wrapped ? hosts.size() : 1)) {
            if (const Route route = trunks(from, host); route != usual) {
              const std::string target =
                  wrapped ? door_of(whole_.host_name(host), true).zone : whole_.node_name(whole_.endpoints[host].node);
              count_routes(1);
              add_hops(add_between(root, "bypassZoneRoute", from.door, {target, to.door.gateway}), route);
            }
          }
        }
      }
    }
  }
};

} // namespace

std::string simgrid_xml(const std::shared_ptr<const Machine>& machine, const std::vector<int>& counts) {
  return Exporter(machine, counts).write();
}

std::vector<std::string> smpirun_options() {
  return {"--cfg=network/model:CM02", "--cfg=surf/precision:1e-12"};
}

} // namespace fabricast
