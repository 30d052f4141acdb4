#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/allocation.hpp"

namespace fabricast {

/// The nodes of one class in a job, with all that they hold.
struct NodeHardware {
  std::string name;
  int nodes = 0, gpus = 0, nics = 0;
  BytesPerSecond nic_bandwidth_bytes_per_s = 0; // of one port, as it is sold
  BytesPerSecond nic_cap_bytes_per_s = 0;       // what its PCIe slot carries, if that is less than the port; else 0
};

/// What a machine of just a job's nodes is built from.
struct Hardware {
  std::vector<NodeHardware> classes;
  int switches = 0;
  int cables = 0; // one for each NIC, and those between switches
  int ports = 0;  // of switches, that hold a cable
};

/// A lone node needs no switch. Of a fabric that is given cable by cable, it counts what routes among the nodes may
/// cross. None for a SimGrid XML platform.
std::optional<Hardware> hardware_of(const Allocation& allocation);

} // namespace fabricast
