#include "tools/format/platform_text.hpp"

#include <algorithm>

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
                    times(each.gpus, each.gpu), times(each.nics, fmt::format("{:g} Gb/s", each.nic_bandwidth * 8e-9))});
    for (const std::string& note : each.notes) {
      notes.push_back({each.name, note});
    }
  }
  return "\n" + table(rows, "<><>><<") + section("Notes", notes, "<<");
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

std::string as_text(const PlatformSummary& summary) {
  std::vector<Row> fabrics;
  for (const std::string& fabric : summary.fabrics) {
    fabrics.push_back({fabric});
  }
  std::vector<Row> partitions;
  for (const PartitionSummary& partition : summary.partitions) {
    partitions.push_back({partition.name, fmt::format("{}", fmt::join(partition.classes, ", "))});
  }
  std::vector<Row> assumptions;
  for (const Assumption& assumption : summary.assumptions) {
    assumptions.push_back({assumption.key + " = " + assumption.value, assumption.reason});
  }
  return wrapped(summary.name + ": ", summary.description) +
         fmt::format("{}, {}\n", counted(summary.nodes, "node"), counted(summary.switches, "switch", "switches")) +
         classes(summary) + section("Fabrics", fabrics, "<") + section("Partitions", partitions, "<<") +
         section("Assumed values", assumptions, "<<");
}

std::string as_text(const RouteSummary& route) {
  std::vector<Row> rows = {{"link", "kind", "shared", "one flow", "latency"}};
  for (const auto& [name, link] : route.hops) {
    rows.push_back({name, std::string(name_of(link.kind)), rate_text(link.bandwidth),
                    rate_text(std::min(link.bandwidth, link.flow_limit)),
                    format_quantity(link.latency, Dimension::time)});
  }
  const Link whole = end_to_end(route);
  rows.push_back({"end to end", "", "", rate_text(whole.bandwidth), format_quantity(whole.latency, Dimension::time)});
  return fmt::format("{} to {} ({})\n", route.from, route.to, name_of(route.path_class)) + table(rows, "<<>>>");
}

std::string as_text(const WrittenExport& written) {
  return fmt::format("Wrote {} and {} ({}). To run a program built with smpicc, add its name to:\n\n{}\n", written.xml,
                     written.hostfile, counted(written.ranks, "rank"), written.smpirun);
}

} // namespace fabricast
