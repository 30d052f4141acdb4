#include "platforms/import/readers/inventory.hpp"

#include <algorithm>

#include "platforms/import/text.hpp"
#include "sim/errors.hpp"

namespace fabricast::importing {
namespace {

/// A switch is an upstream and a downstream port. The functions of one card share its slot as if behind a switch.
std::vector<int> path_of(const PciFunction& function, int own_number) {
  const std::vector<int>& bridges = function.bridges;
  std::vector<int> path = {function.domain, bridges.empty() ? own_number : bridges.front()};
  for (std::size_t upstream = 2; upstream < bridges.size(); upstream += 2) {
    path.push_back(bridges[upstream]);
  }
  if (bridges.size() == 2) {
    path.push_back(bridges.back());
  }
  return path;
}

void add_devices(const Inventory& inventory, NodeFacts& facts, Findings& findings) {
  const std::string& place = inventory.place;
  std::vector<PlacedDevice> devices;
  int gpus = 0;
  for (const PciFunction& function : inventory.functions) {
    const double position = (function.socket + 0.5) / std::max(inventory.sockets, function.socket + 1);
    const std::vector<int> path = path_of(function, -1 - static_cast<int>(devices.size()));
    const std::string model(trimmed(function.model + " " + function.id));
    if (function.is_gpu()) {
      ++gpus;
      devices.push_back({true, "", position, path});
      facts.gpu_model = facts.gpu_model || model.empty() ? facts.gpu_model : Fact<std::string>{model, place};
    } else if (function.pci_class == pci_class_coprocessor && function.computes) {
      findings.note(place + ": co-processors other than GPUs are left out");
    }
    for (const std::string& name : function.rdma_devices) {
      devices.push_back({false, name, position, path});
      facts.nic_model = facts.nic_model || model.empty() ? facts.nic_model : Fact<std::string>{model, place};
    }
  }
  if (inventory.gpu_memories > gpus) {
    findings.note(fmt::format("{}: {} NUMA nodes are GPU memory, but their GPUs are not named; add nvidia-smi topo -m",
                              place, inventory.gpu_memories));
  } else if (gpus > 0) {
    facts.gpus = {gpus, place};
  } else if (!inventory.functions.empty()) {
    const auto may_be_gpu = [](const PciFunction& each) { return each.pci_class == pci_class_vga && each.id.empty(); };
    const bool is_unsure = std::ranges::count_if(inventory.functions, may_be_gpu) > 1; // one is the console's
    facts.gpus = {0, place, is_unsure ? "VGA devices without a driver are not counted" : ""};
  }
  if (std::ssize(devices) > gpus) {
    facts.rdma_devices = {static_cast<int>(devices.size()) - gpus, place};
  }
  if (!devices.empty()) {
    facts.layout = {{devices}, place};
  }
}

} // namespace

bool PciFunction::is_gpu() const {
  const bool is_nvidia = id.starts_with("10de");
  if (pci_class == pci_class_coprocessor) {
    return false;
  }
  return computes || pci_class == pci_class_3d || (pci_class == pci_class_display && !id.starts_with("8086")) ||
         (is_nvidia && (pci_class == 0 || pci_class == pci_class_vga));
}

bool is_compute_device(std::string_view name) {
  return is_one_of(name.substr(0, name.find_first_of("0123456789")), {"cuda", "nvml", "rsmi", "ze", "mic"});
}

Listing listing_of(const Inventory& inventory, Findings& findings) {
  const std::string& place = inventory.place;
  const int cores = inventory.cores > 0 ? inventory.cores : inventory.threads;
  if (cores == 0) {
    throw InputError("{}: this listing shows no cores; give all that lstopo-no-graphics prints", place);
  }
  NodeFacts facts;
  facts.cores = {cores, place};
  if (inventory.threads > 0) {
    facts.threads = {inventory.threads, place};
  }
  if (inventory.sockets > 0 && cores % inventory.sockets == 0) {
    facts.sockets = {inventory.sockets, place};
  } else {
    const bool by_domains = inventory.domains > 0 && cores % inventory.domains == 0;
    facts.sockets = {by_domains ? inventory.domains : std::max(1, inventory.sockets), place,
                     fmt::format("{} packages cannot share {} cores evenly", inventory.sockets, cores)};
  }
  if (inventory.memory_bytes > 0) {
    facts.memory_bytes = {inventory.memory_bytes, place};
  }
  if (!inventory.cpu_model.empty()) {
    facts.cpu_model = {inventory.cpu_model, place};
  }
  add_devices(inventory, facts, findings);
  return {place, facts, host_name(inventory.host)};
}

} // namespace fabricast::importing
