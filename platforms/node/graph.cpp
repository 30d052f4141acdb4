#include "platforms/node/graph.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "platforms/description/lists.hpp"
#include "platforms/input.hpp"
#include "platforms/node/pcie_tree.hpp"

namespace fabricast {
namespace {

enum class NvlinkWiring { none, pairs, mesh, nvswitch, listed };

/// After line coding, for generations 1 to 7.
constexpr std::array<BytesPerSecond, 7> pcie_lane_rates = {0.25e9, 0.5e9, 0.985e9, 1.969e9, 3.938e9, 7.563e9, 15.125e9};
constexpr int pcie_switch_lanes = 16;

class GraphBuilder {
public:
  NodeGraph graph;

  explicit GraphBuilder(const NodeClass& node) : node_(node), values_(node.values) {
    graph.gpus.resize(node.gpus);
    graph.gpu_copies.resize(node.gpus);
    graph.ports.resize(node.nics);
    add_sockets();
    add_pcie_tree();
    add_nvlinks();
    add_peer_limits();
  }

private:
  const NodeClass& node_;
  const Values& values_;
  std::vector<int> sockets_;

  int add_vertex(VertexKind kind, std::string name, int socket) {
    graph.vertices.push_back({kind, std::move(name), socket});
    return static_cast<int>(graph.vertices.size()) - 1;
  }

  LinkId add_link(std::string name, const Link& link) {
    graph.links.push_back({std::move(name), link});
    return static_cast<LinkId>(graph.links.size()) - 1;
  }

  const std::string& name(int vertex) const { return graph.vertices[vertex].name; }

  void connect(int from, int to, std::string link_name, const Link& link) {
    graph.edges.push_back({from, to, add_link(std::move(link_name), link)});
  }

  void connect_freely(int one, int other) {
    graph.edges.push_back({one, other});
    graph.edges.push_back({other, one});
  }

  void connect_peers(int one, int other, std::string_view by, const Link& link) {
    connect(one, other, fmt::format("{}.{}-to-{}", name(one), by, name(other)), link);
    connect(other, one, fmt::format("{}.{}-to-{}", name(other), by, name(one)), link);
  }

  void connect_up(int child, int parent, std::string_view by, const Link& link) {
    connect(child, parent, fmt::format("{}.{}-up", name(child), by), link);
    connect(parent, child, fmt::format("{}.{}-down", name(child), by), link);
  }

  void add_sockets() {
    graph.core_copy = add_link(
        "core-copy", {unlimited, values_.number("cpu.copy-rate"), values_.number("cpu.copy-latency"), Cause::memory});
    const Link memory_link{node_.memory_rate(Device::cpu) / 2, unlimited, 0, Cause::memory};
    const Link socket_link{values_.number("cpu.link-bandwidth"), unlimited, values_.number("cpu.link-latency"),
                           Cause::socket};
    for (int i = 0; i < node_.sockets; ++i) {
      const int socket = add_vertex(VertexKind::socket, fmt::format("cpu{}", i), i);
      const int memory = add_vertex(VertexKind::memory, name(socket), i);
      connect(memory, socket, name(socket) + ".memory-read", memory_link);
      connect(socket, memory, name(socket) + ".memory-write", memory_link);
      for (const int other : sockets_) {
        connect_peers(other, socket, "socket", socket_link);
      }
      sockets_.push_back(socket);
      graph.memories.push_back(memory);
    }
  }

  Link pcie_link(std::string_view generation_key, int lanes) const {
    const double of_cpu = values_.number("cpu.pcie-generation");
    const double generation =
        values_.number_or("pcie.generation", std::min(of_cpu, values_.number_or(generation_key, of_cpu)));
    const BytesPerSecond raw = pcie_lane_rates.at(static_cast<std::size_t>(generation) - 1) * lanes;
    return {raw * values_.number("pcie.efficiency"), unlimited, values_.number("pcie.latency"), Cause::pcie};
  }

  Link gpu_slot() const { return pcie_link("gpu.pcie-generation", values_.integer("gpu.pcie-lanes")); }

  /// A root complex cuts packets between devices into cache lines, and a NIC waits for the answers to its reads.
  void add_peer_limits() {
    const auto add_limit = [&](int vertex, const char* what, BytesPerSecond rate) {
      return add_link(name(vertex) + what, {rate, unlimited, 0, Cause::pcie});
    };
    for (const int gpu : graph.gpus) {
      const BytesPerSecond slot = gpu_slot().bandwidth;
      graph.through_root.push_back(add_limit(gpu, ".through-root", slot * values_.number("pcie.root-efficiency")));
      graph.through_sockets.push_back(
          add_limit(gpu, ".through-sockets", slot * values_.number("pcie.socket-efficiency")));
    }
    if (const double efficiency = values_.number("nic.gpudirect-efficiency"); node_.gpus > 0 && efficiency < 1) {
      for (const int port : graph.ports) {
        graph.gpudirect_reads.push_back(add_limit(port, ".gpudirect", node_.port_rate() * efficiency));
      }
    }
  }

  void add_pcie_tree() {
    std::vector<int> vertex_of; // by slot of the tree
    for (const PcieSlot& slot : pcie_tree(node_)) {
      int parent = slot.parent ? vertex_of[*slot.parent] : sockets_[slot.socket];
      if (!slot.parent) {
        const int bridge = add_vertex(VertexKind::host_bridge, "bridge", slot.socket);
        graph.vertices[bridge].domain = slot.domain;
        connect_freely(bridge, parent);
        parent = bridge;
      }
      vertex_of.push_back(add_device(slot, parent));
    }
  }

  int add_device(const PcieSlot& slot, int parent) {
    if (slot.kind == VertexKind::gpu) {
      const int gpu = add_vertex(slot.kind, fmt::format("gpu{}", slot.number), slot.socket);
      connect_up(gpu, parent, "pcie", gpu_slot());
      graph.gpus[slot.number] = gpu;
      graph.gpu_copies[slot.number] =
          add_link(name(gpu) + ".memory-copy", {node_.memory_rate(Device::gpu) / 2, unlimited, 0, Cause::memory});
      return gpu;
    }
    if (slot.kind == VertexKind::nic) {
      return add_nic(slot, parent);
    }
    if (slot.kind == VertexKind::pcie_switch) {
      const int hub = add_vertex(slot.kind, fmt::format("switch{}", slot.number), slot.socket);
      connect_up(hub, parent, "pcie", pcie_link("cpu.pcie-generation", pcie_switch_lanes));
      return hub;
    }
    return parent; // a shared host bridge
  }

  int add_nic(const PcieSlot& slot, int parent) {
    const int nic = add_vertex(VertexKind::nic, fmt::format("nic{}", slot.number), slot.socket);
    const int port = add_vertex(VertexKind::port, name(nic), slot.socket);
    const Link pcie = pcie_link("nic.pcie-generation", values_.integer("nic.pcie-lanes"));
    Link cable{node_.port_rate(), unlimited, values_.number("nic.latency"), Cause::nic};
    // The slot and the cable carry the same flows, so a slot that is the faster never limits them.
    if (pcie.bandwidth < cable.bandwidth) {
      connect_up(nic, parent, "pcie", pcie);
    } else {
      connect_freely(nic, parent);
      cable.latency += pcie.latency;
    }
    connect(port, nic, name(nic) + ".in", cable);
    cable.latency += values_.number("fabric.hop-latency");
    connect(nic, port, name(nic) + ".out", cable);
    graph.ports[slot.number] = port;
    return nic;
  }

  /// A transfer is striped over parallel NVLinks, so they act as one link.
  Link nvlink_bond(int links, int hops) const {
    return {links * values_.number("gpu.nvlink-bandwidth") * values_.number("nvlink.efficiency"), unlimited,
            values_.number("nvlink.latency") / hops, Cause::nvlink};
  }

  /// GPUs beyond the class's count are dropped, as in pcie.layout.
  void add_listed_nvlinks() {
    if (!values_.has("nvlink.links")) {
      throw InputError("a listed wiring needs nvlink.links, like 'gpu0 gpu1 x2; gpu0 gpu2'");
    }
    std::set<std::pair<int, int>> joined;
    for_each_entry(values_, "nvlink.links", [&](const Words& words) {
      const auto number = [&](std::size_t word, std::string_view prefix) {
        const bool fits = word < words.size() && same_name(words[word].substr(0, prefix.size()), prefix);
        return fits ? parse_index(words[word].substr(prefix.size())).value_or(-1) : -1;
      };
      const auto [low, high] = std::minmax({number(0, "gpu"), number(1, "gpu")});
      const int links = words.size() == 2 ? 1 : number(2, "x");
      if (low < 0 || low == high || links < 1 || words.size() > 3 || !joined.emplace(low, high).second) {
        throw InputError("write each pair of GPUs once, perhaps with a count, like 'gpu0 gpu1 x2'");
      }
      if (high < node_.gpus) {
        connect_peers(graph.gpus[low], graph.gpus[high], "nvlink", nvlink_bond(links, 1));
      }
    });
  }

  void add_nvlinks() {
    const auto wiring = values_.choice<NvlinkWiring>("nvlink.wiring");
    if (wiring == NvlinkWiring::listed) {
      add_listed_nvlinks();
      return;
    }
    const int links = values_.integer("gpu.nvlinks");
    if (wiring == NvlinkWiring::none || links == 0 || node_.gpus < 2) {
      return;
    }
    if (wiring == NvlinkWiring::nvswitch) {
      const int hub = add_vertex(VertexKind::nvswitch, "nvswitch", 0);
      for (const int gpu : graph.gpus) {
        connect_up(gpu, hub, "nvlink", nvlink_bond(links, 2));
      }
      return;
    }
    const int group = wiring == NvlinkWiring::pairs ? 2 : node_.gpus;
    if (links < group - 1) {
      throw InputError("{} NVLinks cannot join each of {} GPUs to every other; set nvlink.wiring to switch or pairs",
                       links, group);
    }
    for (int gpu = 0; gpu < node_.gpus; ++gpu) {
      for (int peer = gpu / group * group; peer < gpu; ++peer) {
        connect_peers(graph.gpus[peer], graph.gpus[gpu], "nvlink", nvlink_bond(links / (group - 1), 1));
      }
    }
  }
};

} // namespace

NodeGraph build_node_graph(const NodeClass& node) {
  return located("class '" + node.name + "'", [&] { return GraphBuilder(node).graph; });
}

} // namespace fabricast
