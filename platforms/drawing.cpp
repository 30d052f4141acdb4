#include "platforms/drawing.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "platforms/node/graph.hpp"

namespace fabricast {
namespace {

// What still fits a screen.
constexpr std::size_t most_boxes = 14;
constexpr std::size_t most_lines = 28;
constexpr std::size_t most_class_boxes = 8;

constexpr std::string_view host_colour = "#dbe7f5";
constexpr std::string_view gpu_colour = "#d9efd0";
constexpr std::string_view nic_colour = "#fbe3c3";
constexpr std::string_view switch_colour = "#eeeeee";

/// Graphviz would read backslashes and entities.
std::string dot_text(std::string_view text) {
  std::string safe = "\"";
  for (const char letter : text) {
    if (letter == '\n' || letter == '"' || letter == '\\') {
      safe += {'\\', letter == '\n' ? 'n' : letter};
    } else if (letter == '&') {
      safe += "&amp;";
    } else {
      safe += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
    }
  }
  return safe + '"';
}

std::string box(const std::string& id, const std::string& label, std::string_view colour) {
  return fmt::format("{} [label={}, fillcolor=\"{}\"];\n", id, dot_text(label), colour);
}

std::string line(const std::string& from, const std::string& to, const std::string& label,
                 std::string_view style = "") {
  return fmt::format("{} -> {} [label={}{}];\n", from, to, dot_text(" " + label), style);
}

/// Unseen. It keeps the node's picture over the fabric's.
std::string above(const std::string& upper, const std::string& lower) {
  return fmt::format("{} -> {} [style=invis, weight=0];\n", upper, lower);
}

std::string bytes_rate(BytesPerSecond rate) {
  return format_quantity(rate, Dimension::bandwidth);
}

std::string vertex_box(const std::string& id, const Vertex& vertex, const NodeClass& node) {
  switch (vertex.kind) {
    case VertexKind::socket:
      return box(id,
                 fmt::format("{}: {}\n{} cores, memory {}", vertex.name, node.values.text("cpu.part"),
                             node.cores / node.sockets, bytes_rate(node.memory_rate(Device::cpu))),
                 host_colour);
    case VertexKind::gpu:
      return box(id, vertex.name, gpu_colour);
    case VertexKind::nic:
      return box(id, fmt::format("{}\n{:.4g} Gb/s", vertex.name, node.values.number("nic.bandwidth") / gigabit_per_s),
                 nic_colour);
    case VertexKind::host_bridge:
      return id + " [shape=point, width=0.09, fillcolor=black];\n";
    default:
      return box(id, vertex.name, switch_colour);
  }
}

std::string draw_node(const NodeClass& node) {
  const NodeGraph graph = build_node_graph(node);
  const auto id = [](int vertex) { return fmt::format("v{}", vertex); };
  const auto is_drawn = [&](int vertex) {
    return graph.vertices[vertex].kind != VertexKind::memory && graph.vertices[vertex].kind != VertexKind::port;
  };
  const std::string gpus = node.gpus > 0 ? fmt::format(", with {} x {}", node.gpus, node.values.text("gpu.part")) : "";
  std::string dot =
      fmt::format("subgraph cluster_node {{\nlabel={};\n",
                  dot_text(fmt::format("A node of class {}{}\nPayload rates each way; dots are host bridges, green "
                                       "lines NVLinks",
                                       node.name, gpus)));
  for (int vertex = 0; vertex < std::ssize(graph.vertices); ++vertex) {
    dot += is_drawn(vertex) ? vertex_box(id(vertex), graph.vertices[vertex], node) : "";
  }
  for (const Edge& edge : graph.edges) {
    if (edge.from > edge.to || !is_drawn(edge.from) || !is_drawn(edge.to)) {
      continue;
    }
    const Link link = edge.link ? graph.links[*edge.link].link : Link{};
    const std::string rate = edge.link ? bytes_rate(link.bandwidth) : "";
    if (link.kind == Cause::socket) {
      dot += fmt::format("{{ rank=same; {} }}\n", line(id(edge.from), id(edge.to), rate));
    } else {
      dot +=
          line(id(edge.from), id(edge.to), rate, link.kind == Cause::nvlink ? ", color=green4, fontcolor=green4" : "");
    }
  }
  dot += "}\n";
  for (int vertex = 0; vertex < std::ssize(graph.vertices); ++vertex) {
    dot += is_drawn(vertex) ? above(id(vertex), "gap") : "";
  }
  return dot + "gap [shape=point, style=invis];\n";
}

using Rates = std::map<BytesPerSecond, double>; // cables at each data rate

std::string rates_text(const Rates& rates) {
  std::vector<std::string> lines;
  for (const auto& [rate, cables] : rates) {
    lines.push_back(fmt::format("{:.6g} x {:.4g} Gb/s", cables, rate / gigabit_per_s));
  }
  return fmt::to_string(fmt::join(lines, "\n "));
}

/// Gathers switches into boxes, as finely as stays legible.
class FabricDrawing {
public:
  FabricDrawing(const Machine& machine, const Fabric& fabric)
      : machine_(machine), fabric_(fabric), wiring_(fabric.wiring()), nics_(wiring_.switches.size()) {
    std::vector<SwitchId> leaves;
    for (int node_class = 0; node_class < std::ssize(machine.classes); ++node_class) {
      for (int index = 0; index < fabric.counts()[node_class]; ++index) {
        for (int nic = 0; nic < machine.classes[node_class].nics; ++nic) {
          const SwitchId at = fabric.plug({node_class, index}, nic).port.at;
          leaves.insert(leaves.end(), nics_[at].empty() ? 1 : 0, at);
          ++nics_[at][node_class];
        }
      }
    }
    levels_ = ShortestPaths(wiring_).hops_from(leaves);
    for (const Likeness likeness : {Likeness::none, Likeness::neighbours, Likeness::classes, Likeness::level}) {
      gather(likeness);
      if (boxes_.size() <= most_boxes && cables_.size() <= most_lines) {
        break;
      }
    }
  }

  std::string dot() const {
    const std::string title = fmt::format("Fabric of {}\n{}", machine_.name, fmt::join(fabric_.describe(), "\n"));
    std::string dot = fmt::format("subgraph cluster_fabric {{\nlabel={};\n", dot_text(title));
    for (std::size_t i = 0; i < boxes_.size(); ++i) {
      const std::string& first = wiring_.switches[boxes_[i].front()];
      const std::size_t size = boxes_[i].size();
      dot += box(fmt::format("s{}", i), size == 1 ? first : fmt::format("{} switches\n{} ...", size, first),
                 switch_colour);
    }
    for (const auto& [ends, rates] : cables_) {
      dot += line(fmt::format("s{}", ends.first), fmt::format("s{}", ends.second), rates_text(rates));
    }
    dot += nodes() + "}\n";
    for (std::size_t i = 0; i < boxes_.size(); ++i) {
      dot += above("gap", fmt::format("s{}", i));
    }
    return dot;
  }

private:
  enum class Likeness { none, neighbours, classes, level };

  const Machine& machine_;
  const Fabric& fabric_;
  const Wiring& wiring_;
  std::vector<std::map<int, int>> nics_; // by switch, then class
  std::vector<int> levels_, box_of_;     // by switch
  std::vector<std::vector<SwitchId>> boxes_;
  std::map<std::pair<int, int>, Rates> cables_; // the upper box first

  void gather(Likeness likeness) {
    std::vector<std::set<int>> marks(wiring_.switches.size());
    for (WayId way = 0; likeness == Likeness::neighbours && way < wiring_.ways(); ++way) {
      marks[wiring_.start_of(way)].insert(wiring_.end_of(way));
    }
    std::map<std::pair<int, std::set<int>>, int> known;
    boxes_.clear();
    box_of_.clear();
    for (SwitchId at = 0; at < std::ssize(marks); ++at) {
      for (const auto& [node_class, nics] : nics_[at]) {
        if (likeness != Likeness::level) {
          marks[at].insert(-1 - node_class);
        }
      }
      const int kind = likeness == Likeness::none ? at : levels_[at];
      box_of_.push_back(known.try_emplace({kind, marks[at]}, known.size()).first->second);
      boxes_.resize(known.size());
      boxes_[box_of_.back()].push_back(at);
    }
    count_cables();
  }

  void count_cables() {
    const double efficiency = machine_.classes.front().values.number("nic.efficiency");
    cables_.clear();
    for (const Cable& cable : wiring_.cables) {
      const Bundle& bundle = wiring_.bundles[cable.bundle];
      const auto [lower, upper] = std::minmax(
          {std::pair(levels_[bundle.from], box_of_[bundle.from]), std::pair(levels_[bundle.to], box_of_[bundle.to])});
      if (const BytesPerSecond rate = std::min(cable.link.bandwidth, cable.link.flow_limit); !cable.is_dead()) {
        cables_[{upper.second, lower.second}][rate / efficiency] += cable.link.bandwidth / rate;
      }
    }
  }

  /// A box for each class, but one for all the last of many.
  std::string nodes() const {
    const int classes = static_cast<int>(machine_.classes.size());
    const int last = std::min<int>(classes, most_class_boxes) - 1;
    std::string dot;
    for (int i = 0; i <= last; ++i) {
      int count = 0;
      for (int each = i; each < (i == last ? classes : i + 1); ++each) {
        count += fabric_.counts()[each];
      }
      const std::string name =
          i == last && classes > last + 1 ? fmt::format("{} more classes", classes - last) : machine_.classes[i].name;
      dot += box(fmt::format("c{}", i), fmt::format("{}\n{} node{}", name, count, count == 1 ? "" : "s"), host_colour);
    }
    std::map<std::pair<int, int>, Rates> cables;
    for (std::size_t at = 0; at < nics_.size(); ++at) {
      for (const auto& [node_class, nics] : nics_[at]) {
        const BytesPerSecond rate = machine_.classes[node_class].values.number("nic.bandwidth");
        cables[{box_of_[at], std::min(node_class, last)}][rate] += nics;
      }
    }
    for (const auto& [ends, rates] : cables) {
      dot += line(fmt::format("s{}", ends.first), fmt::format("c{}", ends.second), rates_text(rates));
    }
    return dot;
  }
};

} // namespace

std::string draw_machine(const Machine& machine, const NodeClass& shown, const Fabric& fabric) {
  return "digraph machine {\n"
         "graph [fontname=Helvetica, labelloc=t, color=gray70, newrank=true, ranksep=0.3, nodesep=0.35];\n"
         "node [fontname=Helvetica, fontsize=12, shape=box, style=\"filled,rounded\", height=0.35];\n"
         "edge [fontname=Helvetica, fontsize=10, dir=none, color=gray40];\n" +
         draw_node(shown) + FabricDrawing(machine, fabric).dot() + "}\n";
}

} // namespace fabricast
