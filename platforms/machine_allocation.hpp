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
  const NodeRoutes& routes_of_class(int node_class);

  void append_route(EndpointId from, EndpointId to, std::vector<LinkId>& route) const override;
  PathClass path_class(EndpointId from, EndpointId to) const override;
  std::string link_name(LinkId link) const override;

  /// The three parts of a route between nodes: up to the first switch, on to the last, and down from it.
  void append_way_out(EndpointId from, std::vector<LinkId>& route) const;
  void append_trunks(EndpointId from, EndpointId to, std::vector<LinkId>& route) const;
  void append_way_in(EndpointId to, std::vector<LinkId>& route) const;

  std::string node_name(std::int32_t node) const;
  std::string host_name(EndpointId endpoint) const;
  std::string switch_name(EndpointId endpoint) const { return network_->switch_name(sites_[endpoint].port); }

private:
  struct ClassTables {
    NodeRoutes routes;
    std::vector<Link> links;
    double message_cost_bytes = 0;
  };
  struct Node {
    NodeRef ref;
    LinkId first_link = 0;
    std::size_t first_host = 0; // in `endpoint_ids_`
  };
  /// All that routing needs to know of an endpoint.
  struct Site {
    const NodeRoutes* routes = nullptr;
    const NodeHost* host = nullptr;
    LinkId first_link = 0; // of its node
    Network::PortId port = 0;
  };

  std::shared_ptr<const Machine> machine_;
  std::unique_ptr<Network> network_;
  std::vector<std::unique_ptr<ClassTables>> tables_; // by class, made on first use
  std::vector<Node> nodes_;
  std::vector<EndpointId> endpoint_ids_; // by node and host; -1 until used
  std::vector<Site> sites_;              // by endpoint

  const ClassTables& tables_of(int node_class);
};

} // namespace fabricast
