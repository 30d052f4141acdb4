#pragma once

#include "platforms/node/graph.hpp"

namespace fabricast {

/// A GPU, NIC, switch or shared host bridge in a node's PCIe tree.
struct PcieSlot {
  VertexKind kind = VertexKind::gpu;
  int number = 0; // among its kind
  int socket = 0;
  std::optional<int> parent; // an earlier slot; none for a host bridge of its own
  int domain = 0;            // the {} that it stands in, counted from 1
};

/// What `pcie.layout` places, then the GPUs and NICs that it leaves out. Devices beyond the class's counts are
/// dropped, so a layout survives a change of `gpu.count` or `nic.count`.
std::vector<PcieSlot> pcie_tree(const NodeClass& node);

} // namespace fabricast
