#pragma once

#include <memory>

#include "platforms/fabric/network.hpp"
#include "platforms/node/routes.hpp"

namespace fabricast {

/// Some nodes of a machine, with links and endpoints for those alone.
class MachineAllocation final : public Allocation {
public:
  explicit MachineAllocation(std::shared_ptr<const Machine> machine);

  /// The nodes are numbered in the order in which they are added.
  std::int32_t add_node(NodeRef node);
  /// The endpoint of one of a node's hosts, made on first use.
  EndpointId endpoint_at(std::int32_t node, int host);
  const NodeRoutes& routes_of(NodeRef node) { return tables_of(node).routes; }
  std::size_t node_links() const { return node_links_; }
  /// Makes the links, once all endpoints are there. Throws InputError if faults or the wiring keep two of them apart.
  void connect(std::shared_ptr<const Fabric> fabric);
  const std::shared_ptr<const Fabric>& fabric() const { return network_->fabric(); }
  const Machine& machine() const { return *machine_; }

  void append_route(EndpointId from, EndpointId to, std::vector<LinkId>& route) const override;
  PathClass path_class(EndpointId from, EndpointId to) const override;
  std::string link_name(LinkId link) const override;

  /// The three parts of a route between nodes: up to the first switch, on to the last, and down from it.
  void append_way_out(EndpointId from, std::vector<LinkId>& route) const;
  void append_trunks(EndpointId from, EndpointId to, std::vector<LinkId>& route) const;
  void append_way_in(EndpointId to, std::vector<LinkId>& route) const;

  NodeRef node_ref(std::int32_t node) const { return nodes_[node].ref; }
  std::string node_name(std::int32_t node) const;
  std::string host_name(EndpointId endpoint) const;
  SwitchId switch_of(EndpointId endpoint) const { return sites_[endpoint].plug.port.at; }

private:
  struct NodeTables {
    NodeRoutes routes;
    std::vector<Link> links;
    double message_cost_bytes = 0;
  };
  struct Node {
    NodeRef ref;
    const NodeTables* tables = nullptr;
    LinkId first_link = 0;
    std::size_t first_host = 0; // in `endpoint_ids_`
  };
  /// All that routing needs to know of an endpoint.
  struct Site {
    const NodeRoutes* routes = nullptr;
    const NodeHost* host = nullptr;
    LinkId first_link = 0; // of its node
    Fabric::Plug plug;
  };

  std::shared_ptr<const Machine> machine_;
  std::unique_ptr<FabricLinks> network_;
  std::map<NodeRef, NodeTables> tables_; // made on first use; index -1 stands for the sound nodes of a class
  std::vector<Node> nodes_;
  std::vector<EndpointId> endpoint_ids_; // by node and host; -1 until used
  std::vector<Site> sites_;              // by endpoint
  std::size_t node_links_ = 0;

  const NodeTables& tables_of(NodeRef ref);
  void check_inside(std::int32_t node, const std::vector<LinkFault>& faults) const;
};

} // namespace fabricast
