#include "tools/format/platform_text.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "tools/format/text.hpp"

namespace fabricast {
namespace {

std::string times(int count, const std::string& part) {
  return count == 0 ? "-" : (part.empty() ? std::to_string(count) : fmt::format("{} x {}", count, part));
}

std::string section(std::string_view title, const std::vector<Row>& rows, std::string_view alignment) {
  return rows.empty() ? "" : fmt::format("\n{}\n{}", title, table(rows, alignment));
}

std::string classes(const PlatformSummary& summary) {
  std::vector<Row> rows = {{"class", "nodes", "CPUs", "cores", "memory", "GPUs", "NICs"}};
  std::vector<Row> notes;
  for (const ClassSummary& each : summary.classes) {
    const bool has_memory = each.memory_bytes > 0 && each.memory_bytes < unlimited;
    rows.push_back({each.name, each.count ? std::to_string(*each.count) : "any", times(each.sockets, each.cpu),
                    std::to_string(each.cores), has_memory ? format_quantity(each.memory_bytes, Dimension::size) : "-",
                    times(each.gpus, each.gpu),
                    times(each.nics, fmt::format("{:g} Gb/s", each.nic_bandwidth / gigabit_per_s))});
    for (const std::string& note : each.notes) {
      notes.push_back({each.name, note});
    }
  }
  return "\n" + table(rows, "<><>><<") + section("Notes", notes, "<<");
}

/// One row for each set of classes.
std::vector<Row> partitions(const PlatformSummary& summary) {
  std::vector<Row> rows;
  for (const PartitionSummary& partition : summary.partitions) {
    const std::string members = fmt::format("{}", fmt::join(partition.classes, ", "));
    const auto same = std::ranges::find_if(rows, [&](const Row& row) { return row.back().ends_with(": " + members); });
    if (same == rows.end()) {
      rows.push_back({"-", partition.name + ": " + members});
    } else {
      same->back().insert(same->back().rfind(": " + members), ", " + partition.name);
    }
  }
  return rows;
}

/// Unbroken however wide, as nvidia-smi prints it.
std::string matrix_text(const PathMatrix& matrix) {
  if (matrix.devices.size() < 2) {
    return "";
  }
  std::string text = fmt::format("\nPaths in a node of class {}\n{:8}{:6}Socket\n", matrix.node_class, "",
                                 fmt::join(matrix.devices, ""));
  for (std::size_t i = 0; i < matrix.devices.size(); ++i) {
    text += fmt::format("  {:6}{:6}{}\n", matrix.devices[i], fmt::join(matrix.paths[i], ""), matrix.sockets[i]);
  }
  return text;
}

/// Only the keys, each once whatever classes it is assumed for: a run shows the values that it leans on.
std::string assumed_keys(const PlatformSummary& summary) {
  std::set<std::string> keys;
  for (const Assumption& assumption : summary.assumptions) {
    const auto names_class = [&](const ClassSummary& each) { return assumption.key.starts_with(each.name + "."); };
    const auto owner = std::ranges::find_if(summary.classes, names_class);
    const std::string rest = owner == summary.classes.end() ? "" : assumption.key.substr(owner->name.size() + 1);
    keys.insert(rest.find('.') == std::string::npos ? assumption.key : rest);
  }
  return keys.empty() ? ""
                      : "\nAssumed for one class or more (--json gives each value and its reason)\n" +
                            wrapped("  ", fmt::format("{}", fmt::join(keys, ", ")));
}

} // namespace

std::string as_text(const std::vector<PlatformSummary>& summaries) {
  std::vector<Row> rows = {{"platform", "nodes", "classes", ""}};
  for (const PlatformSummary& summary : summaries) {
    const bool grows = std::ranges::any_of(summary.classes, [](const ClassSummary& each) { return !each.count; });
    rows.push_back({summary.name, grows ? "any" : std::to_string(summary.nodes), std::to_string(summary.classes.size()),
                    summary.description});
  }
  return table(rows, "<>><") + "\n--platform also takes a machine's .toml file or a SimGrid .xml file.\n";
}

std::string inventory_text(const PlatformSummary& summary) {
  std::vector<Row> fabrics;
  fabrics.reserve(summary.fabrics.size());
  for (const std::string& fabric : summary.fabrics) {
    fabrics.push_back({"-", fabric});
  }
  return fmt::format("{}, {}\n", counted(summary.nodes, "node"), counted(summary.switches, "switch", "switches")) +
         classes(summary) + section("Fabrics", fabrics, "<<") + section("Partitions", partitions(summary), "<<");
}

std::string as_text(const PlatformSummary& summary) {
  return wrapped(summary.name + ": ", summary.description) + inventory_text(summary) + matrix_text(summary.matrix) +
         assumed_keys(summary);
}

std::string as_text(const RouteSummary& route) {
  std::vector<Row> rows = {{"link", "kind", "shared", "one flow", "latency"}};
  for (const auto& [name, link] : route.hops) {
    rows.push_back({name, std::string(name_of(link.kind)), rate_text(link.bandwidth),
                    rate_text(std::min(link.bandwidth, link.flow_limit)), time_text(link.latency)});
  }
  const Link whole = end_to_end(route);
  rows.push_back({"end to end", "", "", rate_text(whole.bandwidth), time_text(whole.latency)});
  return fmt::format("{} to {} ({})\n", route.from, route.to, name_of(route.path_class)) + table(rows, "<<>>>");
}

std::string as_text(const WrittenExport& written) {
  return fmt::format("Wrote {} and {} ({}).{}To run a program built with smpicc, add its name to:\n\n{}\n", written.xml,
                     written.hostfile, counted(written.ranks, "rank"),
                     written.left_out.empty() ? " " : "\n" + written.left_out + "\n", written.smpirun);
}

} // namespace fabricast
