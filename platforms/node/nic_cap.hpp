#pragma once

#include <algorithm>

#include "platforms/node/graph.hpp"

namespace fabricast {

/// The rate of the first NIC's PCIe slot among a node's `links`, if it is less than the port's.
inline std::optional<BytesPerSecond> nic_cap(const NodeClass& node, const std::vector<Hop>& links) {
  const auto slot = std::ranges::find(links, "nic0.pcie-up", &Hop::name);
  return slot != links.end() && slot->link.bandwidth < node.port_rate() ? std::optional(slot->link.bandwidth)
                                                                        : std::nullopt;
}

} // namespace fabricast
