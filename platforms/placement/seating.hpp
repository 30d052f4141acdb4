#pragma once

#include "platforms/machine_allocation.hpp"
#include "platforms/placement/layout.hpp"

namespace fabricast {

/// A job on a machine from the catalog or a user's file.
struct MachineJob {
  std::unique_ptr<MachineAllocation> allocation;
  Placement placement;
  std::vector<NodeRef> nodes;
};

/// Chooses the nodes, then each rank's socket or GPU, its NIC and its share of the hardware.
MachineJob seat_job(const std::shared_ptr<const Machine>& machine, const Options& options, RankWish wish);

/// The classes that `--class`, `--partition` and `--device` select.
std::vector<int> selected_classes(const Machine& machine, const Options& options);

/// From a name like "b710-12" or "b715-3.gpu1".
Address find_address(const Machine& machine, MachineAllocation& allocation, std::string_view name);

/// As "cpu0" and "gpu3.nic1" do.
bool starts_like_a_memory(std::string_view name);

} // namespace fabricast
