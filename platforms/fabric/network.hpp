#pragma once

#include <memory>
#include <string>
#include <vector>

#include "platforms/machine.hpp"

namespace fabricast {

inline constexpr std::size_t most_links = 1 << 25;

/// The switches that join some nodes of a machine. Its routes run from the switch of one NIC to that of another;
/// the NICs' own cables belong to the nodes.
class Network {
public:
  using PortId = std::int32_t;

  virtual ~Network() = default;

  /// Plugs in a NIC, and appends to `links` those of any switch that it is the first to need.
  virtual PortId attach(NodeRef node, int nic, std::vector<Link>& links) = 0;
  virtual void append_route(PortId from, PortId to, std::vector<LinkId>& route) const = 0;
  virtual std::string link_name(LinkId link) const = 0;
  /// Ports of one switch have the same routes to any other port.
  virtual std::string switch_name(PortId port) const = 0;
};

std::unique_ptr<Network> make_network(const Machine& machine);

struct FabricSummary {
  int switches = 0;
  std::vector<std::string> lines; // one for each fabric
};

/// `counts` holds the nodes of each class.
FabricSummary summarize_fabrics(const Machine& machine, const std::vector<int>& counts);

/// Appends a block of links and returns the first's id. Throws InputError beyond `most_links`.
LinkId append_links(const std::vector<Link>& block, std::vector<Link>& links);

} // namespace fabricast
