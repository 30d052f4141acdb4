#include "platforms/machine_allocation.hpp"

#include <algorithm>

namespace fabricast {
namespace {

void append_path(const Path& path, LinkId first_link, std::vector<LinkId>& route) {
  for (const LinkId link : path.links) {
    route.push_back(first_link + link);
  }
}

} // namespace

MachineAllocation::MachineAllocation(std::shared_ptr<const Machine> machine)
    : machine_(std::move(machine)), network_(make_network(*machine_)), tables_(machine_->classes.size()) {}

const MachineAllocation::ClassTables& MachineAllocation::tables_of(int node_class) {
  std::unique_ptr<ClassTables>& tables = tables_[node_class];
  if (!tables) {
    const NodeClass& node = machine_->classes[node_class];
    tables = std::make_unique<ClassTables>(ClassTables{NodeRoutes(node)});
    std::ranges::transform(tables->routes.links(), std::back_inserter(tables->links), &Hop::link);
    tables->message_cost_bytes = node.port_rate() / node.values.number("nic.message-rate");
  }
  return *tables;
}

const NodeRoutes& MachineAllocation::routes_of_class(int node_class) {
  return tables_of(node_class).routes;
}

std::int32_t MachineAllocation::add_node(NodeRef node) {
  const ClassTables& tables = tables_of(node.node_class);
  nodes_.push_back({node, append_links(tables.links, links), endpoint_ids_.size()});
  endpoint_ids_.insert(endpoint_ids_.end(), tables.routes.hosts().size(), -1);
  return nodes++;
}

EndpointId MachineAllocation::endpoint_at(std::int32_t node, int host) {
  const auto& [ref, first_link, first_host] = nodes_[node];
  EndpointId& id = endpoint_ids_[first_host + host];
  if (id < 0) {
    const ClassTables& tables = *tables_[ref.node_class];
    const NodeHost& described = tables.routes.hosts()[host];
    id = static_cast<EndpointId>(endpoints.size());
    endpoints.push_back(
        {node, described.device, id, described.out.path_class, tables.message_cost_bytes, described.nic});
    sites_.push_back({&tables.routes, &described, first_link, network_->attach(ref, described.nic, links)});
    const EndpointId staging = endpoint_at(node, described.staging_host);
    endpoints[id].host = staging;
    const EndpointId second_rail = described.second_rail < 0 ? -1 : endpoint_at(node, described.second_rail);
    endpoints[id].second_rail = second_rail;
  }
  return id;
}

void MachineAllocation::append_route(EndpointId from, EndpointId to, std::vector<LinkId>& route) const {
  const Site& source = sites_[from];
  const Site& target = sites_[to];
  if (source.first_link == target.first_link) {
    append_path(source.routes->between(*source.host, *target.host), source.first_link, route);
    return;
  }
  append_way_out(from, route);
  append_trunks(from, to, route);
  append_way_in(to, route);
}

void MachineAllocation::append_way_out(EndpointId from, std::vector<LinkId>& route) const {
  append_path(sites_[from].host->out, sites_[from].first_link, route);
}

void MachineAllocation::append_trunks(EndpointId from, EndpointId to, std::vector<LinkId>& route) const {
  network_->append_route(sites_[from].port, sites_[to].port, route);
}

void MachineAllocation::append_way_in(EndpointId to, std::vector<LinkId>& route) const {
  append_path(sites_[to].host->in, sites_[to].first_link, route);
}

PathClass MachineAllocation::path_class(EndpointId from, EndpointId to) const {
  const Site& source = sites_[from];
  const Site& target = sites_[to];
  return source.first_link == target.first_link ? source.routes->between(*source.host, *target.host).path_class
                                                : PathClass::network;
}

std::string MachineAllocation::link_name(LinkId link) const {
  if (links[link].kind == Cause::fabric) {
    return network_->link_name(link);
  }
  const auto node = std::prev(std::ranges::upper_bound(nodes_, link, {}, &Node::first_link));
  return node_name(static_cast<std::int32_t>(node - nodes_.begin())) + "." +
         tables_[node->ref.node_class]->routes.links()[link - node->first_link].name;
}

std::string MachineAllocation::node_name(std::int32_t node) const {
  const NodeRef ref = nodes_[node].ref;
  return machine_->classes[ref.node_class].node_name(ref.index);
}

std::string MachineAllocation::host_name(EndpointId endpoint) const {
  return node_name(endpoints[endpoint].node) + "." + sites_[endpoint].host->name;
}

} // namespace fabricast
