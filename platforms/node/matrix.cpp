#include "platforms/node/matrix.hpp"

#include <cmath>

#include "platforms/node/paths.hpp"

namespace fabricast {
namespace {

std::string label_of(const NodePath& path, const NodeGraph& graph, const Values& values) {
  if (path.path_class != PathClass::nvlink) {
    return std::string(name_of(path.path_class));
  }
  const BytesPerSecond one_link = values.number("gpu.nvlink-bandwidth") * values.number("nvlink.efficiency");
  return "NV" + std::to_string(std::lround(graph.links[path.links.front()].link.bandwidth / one_link));
}

} // namespace

PathMatrix path_matrix(const NodeClass& node) {
  const NodeGraph graph = build_node_graph(node);
  std::vector<int> devices = graph.gpus;
  devices.insert(devices.end(), graph.ports.begin(), graph.ports.end());
  PathMatrix matrix{node.name};
  for (const int device : devices) {
    const Vertex& vertex = graph.vertices[device];
    matrix.devices.push_back((vertex.kind == VertexKind::gpu ? "GPU" : "NIC") + vertex.name.substr(3));
    matrix.sockets.push_back(vertex.socket);
    const std::vector<NodePath> paths = paths_from(graph, device);
    std::vector<std::string>& row = matrix.paths.emplace_back();
    for (const int other : devices) {
      row.push_back(label_of(paths[other], graph, node.values));
    }
  }
  return matrix;
}

} // namespace fabricast
