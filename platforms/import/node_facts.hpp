#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/units.hpp"

namespace fabricast::importing {

inline constexpr int most_devices = 64; // GPUs, or NICs, in a node

/// What a file says, or only suggests.
template <class Type>
struct Fact {
  Type value{};
  std::string place; // empty if nothing is known
  std::string doubt; // why it is a guess, if it is one

  explicit operator bool() const { return !place.empty(); }
  bool is_firm() const { return !place.empty() && doubt.empty(); }
};

/// A GPU or an RDMA device in the PCIe tree.
struct PlacedDevice {
  bool is_gpu = false;
  std::string name;      // of an RDMA device, as mlx5_0
  double position = 0;   // from 0 to 1 along the node's CPUs, which gives its socket once they are counted
  std::vector<int> path; // numbers for its NUMA domain, its host bridge, then the switches down to it

  bool operator==(const PlacedDevice&) const = default;
};

struct Layout {
  std::vector<PlacedDevice> devices;
  bool from_matrix = false; // so it has nvidia-smi's numbering and path classes, and comes before any other
};

struct Nvlinks {
  std::vector<std::vector<int>> between; // links, by GPU and GPU
  bool is_switched = false;              // for certain

  /// Given the links from each GPU to NVSwitches, if it has any.
  void add_switch(const std::vector<int>& uplinks);
  bool operator==(const Nvlinks&) const = default;
};

/// The NIC ports of a node that carry its traffic.
struct Ports {
  int count = 0;
  std::vector<std::string> devices; // as far as they are named
};

struct NodeFacts {
  Fact<int> sockets, cores, threads; // of the whole node
  Fact<int> least_threads;           // by the highest CPU number that is mentioned
  Fact<double> memory_bytes;
  Fact<std::string> cpu_model, gpu_model, nic_model; // names, or PCI ids
  Fact<int> gpus, rdma_devices;
  Fact<Ports> ports;
  Fact<BytesPerSecond> port_rate;
  Fact<Layout> layout;
  Fact<Nvlinks> nvlinks;
};

/// A sentence with both places, if the two cannot be the same node.
std::optional<std::string> contradiction(const NodeFacts& one, const NodeFacts& other);

/// Adds to `known` what only `more` knows, or knows better. Throws InputError if they contradict each other.
void merge(NodeFacts& known, const NodeFacts& more, const std::string& subject);

/// Whether two nodes belong in one class.
bool are_alike(const NodeFacts& one, const NodeFacts& other);

/// The CPU numbers near each of some devices, which is all that nvidia-smi and NCCL tell of the processors. Guesses
/// sockets and cores, and returns the position of each set, or none if the sets say nothing.
std::vector<double> read_affinities(const std::vector<std::vector<int>>& sets, const std::string& place,
                                    NodeFacts& facts);

} // namespace fabricast::importing
