#include "platforms/node/routes.hpp"

#include <algorithm>
#include <numeric>
#include <span>
#include <tuple>

#include "platforms/faults.hpp"
#include "sim/errors.hpp"

namespace fabricast {
namespace {

std::vector<NodePath> select(const std::vector<NodePath>& paths, const std::vector<int>& targets) {
  std::vector<NodePath> selected;
  selected.reserve(targets.size());
  for (const int target : targets) {
    selected.push_back(paths[target]);
  }
  return selected;
}

} // namespace

NodeRoutes::NodeRoutes(const NodeClass& node, const std::vector<LinkFault>& faults)
    : graph_(build_node_graph(node)), vertices_(graph_.memories) {
  damage_node(faults, graph_);
  vertices_.insert(vertices_.end(), graph_.gpus.begin(), graph_.gpus.end());
  turns_.resize(vertices_.size());
  find_paths();
  deal_nics(0, node.sockets);
  deal_nics(node.sockets, node.gpus);
  find_second_rails();
}

bool NodeRoutes::is_dealt(int host) const {
  return std::ranges::count(turns_[hosts_[host].memory], host) > 0;
}

int NodeRoutes::find_host(std::string_view name) const {
  return static_cast<int>(find_name("part of a node", name, names_in(hosts_)));
}

void NodeRoutes::find_paths() {
  for (const int vertex : vertices_) {
    const std::vector<NodePath> paths = paths_from(graph_, vertex);
    inner_.push_back(select(paths, vertices_));
    outward_.push_back(select(paths, graph_.ports));
  }
  inward_.resize(vertices_.size());
  for (const int port : graph_.ports) {
    const std::vector<NodePath> paths = paths_from(graph_, port);
    for (std::size_t memory = 0; memory < vertices_.size(); ++memory) {
      inward_[memory].push_back(paths[vertices_[memory]]);
    }
  }
  const std::size_t sockets = graph_.memories.size();
  for (std::size_t from = 0; from < sockets; ++from) {
    // A copy within one memory reads it and writes it, as traffic to and from a NIC does.
    for (const int Edge::*end : {&Edge::from, &Edge::to}) {
      inner_[from][from].links.push_back(std::ranges::find(graph_.edges, vertices_[from], end)->link.value_or(0));
    }
    for (std::size_t to = 0; to < sockets; ++to) {
      if (NodePath& path = inner_[from][to]; !path.is_cut()) {
        path.links.insert(path.links.begin() + 1, graph_.core_copy);
      }
    }
  }
  for (std::size_t gpu = 0; gpu < graph_.gpus.size(); ++gpu) {
    inner_[sockets + gpu][sockets + gpu].links = {graph_.gpu_copies[gpu]};
    limit_peer_traffic(gpu);
  }
}

/// A limit stands before the last link, so that a path keeps its ends.
void NodeRoutes::limit_peer_traffic(std::size_t gpu) {
  const std::size_t sockets = graph_.memories.size();
  const auto limit = [&](NodePath& path) {
    const auto joins_sockets = [&](LinkId link) { return graph_.links[link].link.kind == Cause::socket; };
    if (path.path_class >= PathClass::phb && !path.is_cut()) {
      const bool is_far = std::ranges::any_of(path.links, joins_sockets);
      path.links.insert(path.links.end() - 1, (is_far ? graph_.through_sockets : graph_.through_root)[gpu]);
    }
  };
  std::ranges::for_each(std::span(inner_[sockets + gpu]).subspan(sockets), limit);
  for (std::size_t nic = 0; nic < graph_.ports.size(); ++nic) {
    NodePath& path = outward_[sockets + gpu][nic];
    limit(path);
    if (!graph_.gpudirect_reads.empty() && !path.is_cut()) {
      path.links.insert(path.links.end() - 1, graph_.gpudirect_reads[nic]);
    }
  }
}

/// Those that some socket still reaches. A node that has lost them all keeps the first, as a name for its hosts.
std::vector<int> NodeRoutes::live_nics() const {
  std::vector<int> nics;
  for (int nic = 0; nic < std::ssize(graph_.ports); ++nic) {
    const auto reaches = [nic](const std::vector<NodePath>& paths) { return !paths[nic].is_cut(); };
    if (std::any_of(outward_.begin(), outward_.begin() + std::ssize(graph_.memories), reaches)) {
      nics.push_back(nic);
    }
  }
  return nics.empty() ? std::vector{0} : nics;
}

/// Deals NICs in rounds until all have been taken equally often. In a round each memory takes one, the nearest
/// pairs first, and no NIC gets more than its share so far.
void NodeRoutes::deal_nics(int first_memory, int memories) {
  const std::vector<int> live = live_nics();
  const int nics = static_cast<int>(live.size());
  std::vector<int> load(graph_.ports.size());
  for (int dealt = 0; dealt < std::lcm(memories, nics); ++dealt) {
    const int round = dealt / memories;
    const int share = divide_up((round + 1) * memories, nics);
    std::vector<std::tuple<PathClass, int, int, int>> offers;
    for (int memory = first_memory; memory < first_memory + memories; ++memory) {
      for (const int nic : live) {
        if (std::ssize(turns_[memory]) == round && load[nic] < share) {
          offers.emplace_back(outward_[memory][nic].path_class, load[nic], memory, nic);
        }
      }
    }
    const auto [distance, taken, memory, nic] = std::ranges::min(offers);
    turns_[memory].push_back(host_of(memory, nic));
    ++load[nic];
  }
}

/// Among NICs that are equally near, each host takes the one after its own, so that they are loaded evenly.
void NodeRoutes::find_second_rails() {
  const int nics = static_cast<int>(graph_.ports.size());
  for (std::size_t host = 0; nics > 1 && host < hosts_.size(); ++host) { // a second rail may be a new host
    if (hosts_[host].device == Device::gpu) {
      continue;
    }
    const int memory = hosts_[host].memory;
    int nearest = (hosts_[host].nic + 1) % nics;
    for (int nic = nearest; nic != hosts_[host].nic; nic = (nic + 1) % nics) {
      nearest = outward_[memory][nic].path_class < outward_[memory][nearest].path_class ? nic : nearest;
    }
    const int second_rail = outward_[memory][nearest].is_cut() ? -1 : host_of(memory, nearest);
    hosts_[host].second_rail = second_rail;
  }
}

int NodeRoutes::host_of(int memory, int nic) {
  const auto known =
      std::ranges::find_if(hosts_, [&](const NodeHost& host) { return host.memory == memory && host.nic == nic; });
  if (known != hosts_.end()) {
    return static_cast<int>(known - hosts_.begin());
  }
  const Vertex& vertex = graph_.vertices[vertices_[memory]];
  const bool is_gpu = vertex.kind == VertexKind::gpu;
  const bool is_first = std::ranges::count(hosts_, memory, &NodeHost::memory) == 0;
  const int staging_host = is_gpu ? host_of(vertex.socket, nic) : static_cast<int>(hosts_.size());
  hosts_.push_back({is_first ? vertex.name : fmt::format("{}.nic{}", vertex.name, nic),
                    is_gpu ? Device::gpu : Device::cpu, memory, nic, staging_host, outward_[memory][nic],
                    inward_[memory][nic]});
  return static_cast<int>(hosts_.size()) - 1;
}

} // namespace fabricast
