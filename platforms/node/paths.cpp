#include "platforms/node/paths.hpp"

#include <algorithm>

#include <boost/graph/bellman_ford_shortest_paths.hpp>
#include <boost/graph/edge_list.hpp>

namespace fabricast {
namespace {

bool is_kind(const NodeGraph& graph, const Edge& edge, Cause kind) {
  return edge.link && graph.links[*edge.link].link.kind == kind;
}

/// How far `nvidia-smi topo -m` calls a path that crosses `edge`, having passed `switches` PCIe switches.
PathClass class_of(const NodeGraph& graph, const Edge& edge, int switches) {
  const VertexKind from = graph.vertices[edge.from].kind;
  const VertexKind to = graph.vertices[edge.to].kind;
  if (is_kind(graph, edge, Cause::nvlink)) {
    return PathClass::nvlink;
  }
  if (is_kind(graph, edge, Cause::socket)) {
    return PathClass::sys;
  }
  if (from == VertexKind::host_bridge || to == VertexKind::host_bridge) {
    return PathClass::phb;
  }
  return switches > 1 ? PathClass::pxb : PathClass::pix;
}

NodePath trace_back(const NodeGraph& graph, const std::vector<const Edge*>& arrival, int target) {
  NodePath path;
  int switches = 0;
  const Vertex* bridge = nullptr;
  for (const Edge* edge = arrival[target]; edge != nullptr; edge = arrival[edge->from]) {
    switches += graph.vertices[edge->from].kind == VertexKind::pcie_switch ? 1 : 0;
    if (const Vertex& vertex = graph.vertices[edge->from]; vertex.kind == VertexKind::host_bridge) {
      if (bridge != nullptr) {
        path.path_class = std::max(path.path_class, bridge->domain == vertex.domain ? PathClass::node : PathClass::sys);
      }
      bridge = &vertex;
    }
    path.path_class = std::max(path.path_class, class_of(graph, *edge, switches));
    if (edge->link) {
      path.links.insert(path.links.begin(), *edge->link);
    }
  }
  return path;
}

} // namespace

std::vector<NodePath> paths_from(const NodeGraph& graph, int source) {
  std::vector<const Edge*> usable;
  std::vector<std::pair<int, int>> ends;
  std::vector<double> costs;
  for (const Edge& edge : graph.edges) {
    if (edge.from == source || graph.vertices[edge.from].kind > VertexKind::port) {
      usable.push_back(&edge);
      ends.emplace_back(edge.from, edge.to);
      costs.push_back(is_kind(graph, edge, Cause::nvlink) ? 0.25 : 1);
    }
  }
  const std::size_t size = graph.vertices.size();
  std::vector<double> distance(size, std::numeric_limits<double>::max());
  std::vector<int> previous(size, -1);
  distance[source] = 0;
  const boost::edge_list edges(ends.begin(), ends.end());
  boost::bellman_ford_shortest_paths(
      edges, size, boost::make_iterator_property_map(costs.begin(), get(boost::edge_index, edges)), previous.data(),
      distance.data(), boost::closed_plus<double>(), std::less<>(), boost::default_bellman_visitor());
  std::vector<const Edge*> arrival(size);
  for (const Edge* edge : usable) {
    if (previous[edge->to] == edge->from) {
      arrival[edge->to] = edge;
    }
  }
  std::vector<NodePath> paths;
  paths.reserve(size);
  for (std::size_t target = 0; target < size; ++target) {
    const bool is_reached = arrival[target] != nullptr || static_cast<int>(target) == source;
    paths.push_back(is_reached ? trace_back(graph, arrival, static_cast<int>(target))
                               : NodePath{{}, PathClass::network});
  }
  return paths;
}

} // namespace fabricast
