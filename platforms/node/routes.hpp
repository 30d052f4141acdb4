#pragma once

#include "platforms/node/paths.hpp"

namespace fabricast {

/// A memory together with a NIC: an endpoint of the simulator, and a host of the SimGrid export.
struct NodeHost {
  std::string name; // "gpu3", "cpu0", or "cpu0.nic1" for a memory's further NICs
  Device device = Device::cpu;
  int memory = 0; // sockets first, then GPUs
  int nic = 0;
  int staging_host = 0; // the same socket and NIC
  NodePath out, in;     // to and from the NIC's switch
  int second_rail = -1; // the same socket through its next-nearest NIC
};

/// Every route of one class of node, or of one node with faults, as tables.
class NodeRoutes {
public:
  NodeRoutes(const NodeClass& node, const std::vector<LinkFault>& faults);

  const std::vector<Hop>& links() const { return graph_.links; }
  const std::vector<NodeHost>& hosts() const { return hosts_; }
  const NodePath& between(const NodeHost& from, const NodeHost& to) const { return inner_[from.memory][to.memory]; }
  /// The host of the `turn`th rank on a memory. Successive ranks take its NICs in turn.
  int host_for(int memory, int turn) const { return turns_[memory][turn % turns_[memory].size()]; }
  /// Whether ranks get the host without asking for it by name.
  bool is_dealt(int host) const;
  /// Throws InputError with the nearest name.
  int find_host(std::string_view name) const;

private:
  NodeGraph graph_;
  std::vector<int> vertices_;                           // by memory
  std::vector<std::vector<NodePath>> outward_, inward_; // [memory][nic]
  std::vector<std::vector<NodePath>> inner_;            // [memory][memory]
  std::vector<NodeHost> hosts_;
  std::vector<std::vector<int>> turns_; // hosts, by memory

  void find_paths();
  void limit_peer_traffic(std::size_t gpu);
  std::vector<int> live_nics() const;
  void deal_nics(int first_memory, int memories);
  void find_second_rails();
  int host_of(int memory, int nic);
};

} // namespace fabricast
