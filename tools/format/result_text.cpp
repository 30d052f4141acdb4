#include "tools/format/result_text.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "sim/replay.hpp"
#include "tools/format/text.hpp"
#include "tools/trace_replay.hpp"

namespace fabricast {
namespace {

constexpr std::size_t links_shown = 3;
constexpr std::size_t assumptions_shown = 4;
constexpr double least_share_shown = 0.005; // smaller ones print as 0%
constexpr double bar_columns = 40;

/// By Cause.
constexpr std::array<std::string_view, cause_names.size()> plain_causes = {
    "computation",
    "packing and unpacking data in memory",
    "the CPU time that each message costs",
    "the latency of messages",
    "ranks starting at different times",
    "memory bandwidth, as messages are copied",
    "the link between the sockets",
    "PCIe bandwidth",
    "NVLink bandwidth",
    "the bandwidth of the network cards",
    "the links between the switches",
};

double share_of(const TimeShare& part, const Result& result) {
  return result.time_s > 0 ? part.time_s / result.time_s : 0;
}

/// A frequency here is a rate of events, which nobody reads in hertz.
std::string figure_text(const Figure& figure, const Result& result) {
  const std::string text = format_quantity(result.figures.at(figure.name) * figure.unit, figure.dimension);
  return figure.dimension == Dimension::frequency ? text.substr(0, text.rfind("Hz")) + "/s" : text;
}

std::string interval_line(const Result& result) {
  if (!result.interval) {
    return "";
  }
  const auto& [low, high, confidence, basis] = *result.interval;
  return wrapped(fmt::format("  {} interval: ", percent(confidence)),
                 fmt::format("{} to {}, from {}", time_text(low), time_text(high), basis));
}

std::string headline(const Result& result, const Workload& workload) {
  std::vector<Row> rows = {{time_text(result.time_s), result.time_covers}};
  for (const Figure& figure : workload.figures) {
    if (figure.dimension != Dimension::count) { // counts are options too, and stand with those
      rows.push_back({figure_text(figure, result), figure.label});
    }
  }
  if (const SeedSpread& spread = result.over_seeds; spread.seeds > 1) {
    rows.push_back({time_text(spread.mean_s), fmt::format("mean time over {} seeds, from {} to {}", spread.seeds,
                                                          time_text(spread.least_s), time_text(spread.most_s))});
  }
  return fmt::format("Predicted for {} on {}\n", result.workload, result.platform) + table(rows, "><") +
         interval_line(result);
}

std::string choices(const Result& result, const Workload& workload) {
  const std::string noise =
      fmt::format("jitter {}, start skew {}, seed {}", format_quantity(result.jitter, Dimension::fraction),
                  time_text(result.skew_s), result.options.at(seed_parameter().name));
  std::vector<std::string> options;
  for (const Parameter* parameter : workload.parameters) {
    if (const auto chosen = result.options.find(parameter->name); chosen != result.options.end()) {
      options.push_back(chosen->first + "=" + chosen->second);
    }
  }
  std::string traffic = fmt::format("{}, {}; {}", counted(result.messages, "message"),
                                    format_quantity(result.bytes, Dimension::size), result.library);
  std::string_view previous;
  for (const AlgorithmUse& use : result.algorithms) {
    traffic += use.collective == previous ? " and " : ", " + use.collective + " by ";
    traffic += use.algorithm + (use.detail.empty() ? "" : " (" + use.detail + ")");
    previous = use.collective;
  }
  std::vector<Row> rows = {{"job", job_text(result)},
                           {"options", fmt::format("{}", fmt::join(options, " "))},
                           {"noise", noise},
                           {"traffic", traffic}};
  if (!result.settings.empty()) {
    rows.insert(rows.begin() + 1, {"set", fmt::format("{}", fmt::join(result.settings, " "))});
  }
  return table(rows, "<<");
}

std::string phases(const Result& result) {
  std::vector<Row> rows;
  for (const TimeShare& phase : result.phases) {
    const double share = share_of(phase, result);
    rows.push_back({phase.name, time_text(phase.time_s), percent(share),
                    std::string(std::max(0L, std::lround(share * bar_columns)), '#')});
  }
  return "\nTime per phase, on the average rank\n" + table(rows, "<>><");
}

std::string limit(const Result& result) {
  if (plain_cause(result.bottleneck).empty()) {
    return "\nBottleneck: none, as this job has nothing to do\n";
  }
  std::vector<std::string> parts;
  for (const TimeShare& part : result.critical_path) {
    if (share_of(part, result) >= least_share_shown) {
      parts.push_back(part.name + " " + percent(share_of(part, result)));
    }
  }
  return fmt::format("\nBottleneck: {}\n", plain_cause(result.bottleneck)) +
         wrapped("  critical path: ", fmt::format("{}", fmt::join(parts, ", ")));
}

std::string links(const Result& result) {
  std::vector<Row> rows;
  for (const BusyLink& link : std::span(result.links).first(std::min(links_shown, result.links.size()))) {
    rows.push_back({link.name, link.kind, format_quantity(link.bytes, Dimension::size),
                    percent(link.utilisation) + " of", rate_text(link.bandwidth_bytes_per_s)});
  }
  return rows.empty() ? "" : "\nBusiest links\n" + table(rows, "<<>><");
}

std::string assumptions(const Result& result) {
  std::vector<Row> rows;
  for (const LeanedOn& value : result.assumptions) {
    if (rows.size() < assumptions_shown && value.share >= least_share_shown) {
      rows.push_back({percent(value.share), value.key + " = " + value.value, value.reason});
    }
  }
  return rows.empty() ? "\nThe answer leans on no assumed value.\n"
                      : "\nAssumed values, and the share of the time that each bears on (change one with --set)\n" +
                            table(rows, "><<");
}

} // namespace

std::string_view plain_cause(std::string_view name) {
  const auto* cause = std::ranges::find(cause_names, name);
  return cause == cause_names.end() ? "" : plain_causes[cause - cause_names.begin()];
}

std::string job_text(const Result& result) {
  std::string machine = fmt::format("{} on {}", counted(result.ranks, result.device == "gpu" ? "GPU rank" : "CPU rank"),
                                    counted(result.nodes, "node"));
  if (!result.classes.empty()) {
    machine += fmt::format(" ({})", fmt::join(result.classes, ", "));
  }
  return machine + fmt::format(", {} per node, {} each, {} placement", result.ranks_per_node,
                               counted(result.threads, "thread"), result.placement);
}

std::string as_text(const Result& result) {
  const Workload& workload = workload_of(result);
  return headline(result, workload) + "\n" + choices(result, workload) + phases(result) + limit(result) +
         links(result) + assumptions(result);
}

} // namespace fabricast
