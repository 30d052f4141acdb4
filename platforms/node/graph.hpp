#pragma once

#include <optional>
#include <string>
#include <vector>

#include "platforms/machine.hpp"

namespace fabricast {

enum class VertexKind { memory, gpu, port, socket, host_bridge, pcie_switch, nvswitch, nic };

struct Vertex {
  VertexKind kind = VertexKind::socket;
  std::string name;
  int socket = 0; // that it hangs from
  int domain = 0; // the NUMA domain of a host bridge, if its socket has several
};

struct Edge {
  int from = 0, to = 0;
  std::optional<LinkId> link; // none where nothing could limit a flow
};

/// The inside of a node. Routes run between memories, GPUs and network ports, and never through one.
struct NodeGraph {
  std::vector<Vertex> vertices;
  std::vector<Edge> edges;
  std::vector<Hop> links;
  std::vector<int> memories, gpus, ports; // vertices, by the number of their socket, GPU or NIC
  LinkId core_copy = 0;                   // limits each flow between host memories to what one core copies
  std::vector<LinkId> gpu_copies;         // within each GPU's memory
  // These limit what a GPU sends straight to another device, beside the links of its path.
  std::vector<LinkId> through_root, through_sockets; // by GPU
  std::vector<LinkId> gpudirect_reads;               // by NIC; none if they reach the cable's rate
};

NodeGraph build_node_graph(const NodeClass& node);

} // namespace fabricast
