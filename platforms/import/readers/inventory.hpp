#pragma once

#include "platforms/import/findings.hpp"

namespace fabricast::importing {

inline constexpr int pci_class_vga = 0x0300;
inline constexpr int pci_class_3d = 0x0302;
inline constexpr int pci_class_display = 0x0380;
inline constexpr int pci_class_coprocessor = 0x0b40;

struct PciFunction {
  int pci_class = 0;     // 0 if the listing does not say
  std::string id;        // "10de:1eb8", if it does
  std::string model;     // as its driver names it
  bool computes = false; // CUDA, NVML or ROCm knows it
  std::vector<std::string> rdma_devices;
  int socket = 0, domain = 0;
  std::vector<int> bridges; // numbers for its host bridge, its root port, then the switches' ports down to it

  bool is_gpu() const;
};

/// The hardware of a node as the operating system enumerates it: what lstopo shows, and /sys.
struct Inventory {
  std::string place, host, cpu_model;
  int sockets = 0, domains = 0, cores = 0, threads = 0;
  double memory_bytes = 0;
  int gpu_memories = 0; // NUMA nodes that are not the host's
  std::vector<PciFunction> functions;
};

/// By the name that hwloc gives a device of the operating system.
bool is_compute_device(std::string_view name);

/// Throws InputError if it has no processors.
Listing listing_of(const Inventory& inventory, Findings& findings);

} // namespace fabricast::importing
