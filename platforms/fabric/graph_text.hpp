#pragma once

#include <unordered_map>

#include "platforms/fabric/topology.hpp"

namespace fabricast {

/// Reads fabric.cables, fabric.attach and fabric.forwarding into a wiring. Throws InputError.
class GraphText {
public:
  GraphText(const FabricPlan& plan, Wiring& wiring);

  const Port& port(NodeRef node, int nic) const;
  /// The way that a switch's own table gives to a port, if any.
  std::optional<WayId> forwarded(SwitchId at, const Port& to) const;
  bool has_tables() const { return !tables_.empty(); }

  std::vector<SwitchId> leaves; // the switches with nodes

private:
  const Machine& machine_;
  std::map<std::string, SwitchId> switches_;
  std::map<int, std::vector<Port>> ports_;          // by class, then node and NIC
  std::unordered_map<std::uint64_t, WayId> tables_; // by switch and port number

  void read_cables(const FabricPlan& plan, Wiring& wiring);
  void read_attachments(const FabricPlan& plan, Wiring& wiring);
  void read_tables(const FabricPlan& plan, const Wiring& wiring);
};

/// Gives each class of a fabric that has no node.count as many nodes as fabric.attach names.
void count_attached_nodes(Machine& machine, int fabric);

} // namespace fabricast
