#include "platforms/fabric/tree_shape.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "platforms/fabric/network.hpp"
#include "sim/errors.hpp"

namespace fabricast {
namespace {

enum class Routing { by_destination, adaptive };

/// The width, in cables, of each trunk above `cables` that come from below. Destinations take the trunks in turn, and
/// a trunk is as wide as its destinations need, so the taper is exact even where it does not divide the cables.
std::vector<double> trunk_widths(int cables, double taper, bool adaptive) {
  const int trunks = adaptive ? 1 : std::max(1, cables / static_cast<int>(std::ceil(taper)));
  std::vector<double> widths(trunks);
  for (int trunk = 0; trunk < trunks; ++trunk) {
    const int destinations = divide_up(cables - trunk, trunks);
    widths[trunk] = destinations / taper;
  }
  return widths;
}

/// Taking switches above the leaves to have twice as many ports as a leaf has NICs.
int switches_above(const NodeClass& node, int count) {
  const Values& values = node.values;
  const double leaves = divide_up(count, values.integer("fabric.nodes-per-leaf"));
  const double uplinks = leaves / values.number("fabric.taper"); // in units of half a switch
  if (leaves <= 1) {
    return 0;
  }
  if (values.integer("fabric.levels") == 2) {
    return static_cast<int>(std::ceil(uplinks / 2));
  }
  const double to_core = uplinks / values.number("fabric.pod-taper");
  return static_cast<int>(std::ceil((uplinks + to_core) / 2) + std::ceil(to_core / 2));
}

/// The distinct values that a fabric's classes give to a key, as "18 or 9".
std::string values_among(const std::vector<const NodeClass*>& classes, std::string_view key, Dimension dimension) {
  std::vector<std::string> texts;
  for (const NodeClass* node : classes) {
    const std::string text =
        format_quantity(node->values.number(key), dimension) + (dimension == Dimension::number ? ":1" : "");
    if (std::ranges::count(texts, text) == 0) {
      texts.push_back(text);
    }
  }
  return fmt::format("{}", fmt::join(texts, " or "));
}

std::string describe(const std::vector<const NodeClass*>& classes) {
  const Values& values = classes.front()->values;
  const int levels = values.integer("fabric.levels");
  const std::string start = fmt::format("{}: cables of {}", values.text("fabric.name"),
                                        values_among(classes, "nic.bandwidth", Dimension::bandwidth));
  if (levels == 1) {
    return start + ", one switch";
  }
  const std::string pods = levels == 2 ? ""
                                       : fmt::format(", {} leaves per pod, pod taper {}",
                                                     values_among(classes, "fabric.leaves-per-pod", Dimension::count),
                                                     values_among(classes, "fabric.pod-taper", Dimension::number));
  return fmt::format("{}, fat tree of {} levels, {} nodes per leaf, taper {}{}, {} routing", start, levels,
                     values_among(classes, "fabric.nodes-per-leaf", Dimension::count),
                     values_among(classes, "fabric.taper", Dimension::number), pods, values.text("fabric.routing"));
}

} // namespace

TreeShape::TreeShape(const NodeClass& node)
    : levels(node.values.integer("fabric.levels")),
      nodes_per_leaf(node.values.integer("fabric.nodes-per-leaf")),
      leaves_per_pod(node.values.integer("fabric.leaves-per-pod")),
      adaptive(node.values.choice<Routing>("fabric.routing") == Routing::adaptive) {
  const Values& values = node.values;
  const BytesPerSecond cable = node.port_rate();
  const Seconds latency = values.number("fabric.hop-latency");
  const auto trunk = [&](double width) {
    Link link{.bandwidth = width * cable, .latency = latency, .kind = Cause::fabric};
    if (width > 1) {
      link.flow_limit = cable;
    }
    return link;
  };
  bridge = trunk(values.number("fabric.bridge-cables"));
  bridge.latency /= 2; // out of one fabric and into another is one hop
  if (levels == 1) {
    return;
  }
  const std::vector<double> widths = trunk_widths(nodes_per_leaf * node.nics, values.number("fabric.taper"), adaptive);
  std::ranges::transform(widths, std::back_inserter(leaf_trunks), trunk);
  if (levels == 2) {
    return;
  }
  if (widths.size() * leaves_per_pod > most_links / 2) {
    throw InputError("a pod of class {} has too many links; lower fabric.leaves-per-pod", node.name);
  }
  for (const double leaves : trunk_widths(leaves_per_pod, values.number("fabric.pod-taper"), adaptive)) {
    for (const double width : widths) {
      pod_trunks.push_back(trunk(leaves * width));
    }
  }
}

FabricSummary summarize_fabrics(const Machine& machine, const std::vector<int>& counts) {
  FabricSummary summary;
  std::map<int, std::vector<const NodeClass*>> fabrics;
  for (std::size_t i = 0; i < machine.classes.size(); ++i) {
    const NodeClass& node = machine.classes[i];
    fabrics[node.fabric].push_back(&node);
    if (node.values.integer("fabric.levels") > 1) {
      summary.switches +=
          divide_up(counts[i], node.values.integer("fabric.nodes-per-leaf")) + switches_above(node, counts[i]);
    } else if (fabrics[node.fabric].size() == 1) {
      ++summary.switches;
    }
  }
  for (const auto& [first_class, classes] : fabrics) {
    summary.lines.push_back(describe(classes));
  }
  return summary;
}

} // namespace fabricast
