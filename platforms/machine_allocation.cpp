#include "platforms/machine_allocation.hpp"

#include <algorithm>

#include "platforms/faults.hpp"
#include "platforms/node/nic_cap.hpp"
#include "sim/errors.hpp"

namespace fabricast {
namespace {

void append_path(const NodePath& path, LinkId first_link, std::vector<LinkId>& route) {
  for (const LinkId link : path.links) {
    route.push_back(first_link + link);
  }
}

} // namespace

MachineAllocation::MachineAllocation(std::shared_ptr<const Machine> machine) : machine_(std::move(machine)) {}

const MachineAllocation::NodeTables& MachineAllocation::tables_of(NodeRef ref) {
  const auto faults = machine_->faults.inner_links.find(ref);
  const bool is_sound = faults == machine_->faults.inner_links.end();
  const NodeRef owner{ref.node_class, is_sound ? -1 : ref.index};
  if (!tables_.contains(owner)) {
    const NodeClass& node = machine_->classes[ref.node_class];
    NodeTables tables{NodeRoutes(node, is_sound ? std::vector<LinkFault>() : faults->second)};
    std::ranges::transform(tables.routes.links(), std::back_inserter(tables.links), &Hop::link);
    // These bytes cross the NIC's slot too, so they must be worth one message's time on the slower of the two.
    const BytesPerSecond nic_rate = nic_cap(node, tables.routes.links()).value_or(node.port_rate());
    tables.message_cost_bytes = nic_rate / node.values.number("nic.message-rate");
    tables_.emplace(owner, std::move(tables));
  }
  return tables_.at(owner);
}

std::int32_t MachineAllocation::add_node(NodeRef node) {
  const NodeTables& tables = tables_of(node);
  nodes_.push_back({node, &tables, static_cast<LinkId>(node_links_), endpoint_ids_.size()});
  node_links_ += tables.links.size();
  endpoint_ids_.insert(endpoint_ids_.end(), tables.routes.hosts().size(), -1);
  return nodes++;
}

EndpointId MachineAllocation::endpoint_at(std::int32_t node, int host) {
  const auto& [ref, tables, first_link, first_host] = nodes_[node];
  EndpointId& id = endpoint_ids_[first_host + host];
  if (id < 0) {
    const NodeHost& described = tables->routes.hosts()[host];
    id = static_cast<EndpointId>(endpoints.size());
    endpoints.push_back(
        {node, described.device, id, described.out.path_class, tables->message_cost_bytes, described.nic});
    sites_.push_back({&tables->routes, &described, first_link});
    const EndpointId staging = endpoint_at(node, described.staging_host);
    endpoints[id].host = staging;
    const EndpointId second_rail = described.second_rail < 0 ? -1 : endpoint_at(node, described.second_rail);
    endpoints[id].second_rail = second_rail;
  }
  return id;
}

void MachineAllocation::connect(std::shared_ptr<const Fabric> fabric) {
  for (std::int32_t node = 0; node < nodes; ++node) {
    append_links(nodes_[node].tables->links, links);
    const auto& faulty = machine_->faults.inner_links;
    if (const auto faults = faulty.find(nodes_[node].ref); faults != faulty.end()) {
      check_inside(node, faults->second);
    }
  }
  std::vector<Fabric::Plug> plugs; // none are needed within one node
  for (EndpointId id = 0; id < std::ssize(sites_); ++id) {
    sites_[id].plug = fabric->plug(nodes_[endpoints[id].node].ref, endpoints[id].nic);
    if (nodes > 1 && !fabric->joins(sites_.front().plug, plugs.emplace_back(sites_[id].plug))) {
      const std::string dead = dead_among(machine_->faults.cables);
      throw InputError("{} the job in two: there is no way from {} to {}; mend that, or place the job on one side",
                       dead.empty() ? "a gap in fabric.cables cuts" : "fault.dead-links (" + dead + ") cuts",
                       host_name(0), host_name(id));
    }
  }
  network_ = std::make_unique<FabricLinks>(std::move(fabric), plugs, links);
}

void MachineAllocation::check_inside(std::int32_t node, const std::vector<LinkFault>& faults) const {
  const auto refuse = [&](EndpointId from, const std::string& to) {
    throw InputError(
        "fault.dead-links ({}) cuts the job in two: there is no way from {} to {}; mend that, or list {} in "
        "fault.dead-nodes",
        dead_among(faults, node_name(node) + "."), host_name(from), to, node_name(node));
  };
  const NodeRoutes& routes = nodes_[node].tables->routes;
  const auto first = endpoint_ids_.begin() + static_cast<std::ptrdiff_t>(nodes_[node].first_host);
  std::vector<EndpointId> used(first, first + std::ssize(routes.hosts()));
  std::erase(used, -1);
  for (const EndpointId from : used) {
    if (nodes > 1 && sites_[from].host->out.is_cut()) {
      refuse(from, "other nodes");
    }
    for (const EndpointId to : used) {
      if (routes.between(*sites_[from].host, *sites_[to].host).is_cut()) {
        refuse(from, host_name(to));
      }
    }
  }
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
  network_->append_route(sites_[from].plug, sites_[to].plug, route);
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
         node->tables->routes.links()[link - node->first_link].name;
}

std::string MachineAllocation::node_name(std::int32_t node) const {
  const NodeRef ref = nodes_[node].ref;
  return machine_->classes[ref.node_class].node_name(ref.index);
}

std::string MachineAllocation::host_name(EndpointId endpoint) const {
  return node_name(endpoints[endpoint].node) + "." + sites_[endpoint].host->name;
}

} // namespace fabricast
