// The tables with which SimGrid's users calibrate SMPI: regressions of a kernel's time, and times of single MPI calls.

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "platforms/input.hpp"
#include "tools/measurements/table.hpp"
#include "tools/measurements/whereabouts.hpp"

namespace fabricast::measuring {
namespace {

using namespace importing;

// Regressions are taken over products of up to about this side. Their constant term stands for the smallest.
constexpr double regression_side = 2048;
// A regression also says that the rate does not depend on the shape. One cube would leave a fit free to say otherwise.
constexpr double regression_depths[] = {regression_side, regression_side / 4, regression_side / 16};

std::vector<const CellRow*> rows_of_cluster(Log& log, const Table& table) {
  std::set<std::string> clusters;
  std::vector<const CellRow*> rows;
  const std::string& wanted = log.given().cluster;
  for (const CellRow& row : table.rows()) {
    const std::string cluster = table.cell(row, "cluster");
    if (!cluster.empty()) {
      clusters.insert(cluster);
    }
    if (wanted.empty() || cluster.empty() || same_name(cluster, wanted)) {
      rows.push_back(&row);
    } else {
      log.leave_out(row.line, "the row is from another cluster");
    }
  }
  if (!clusters.empty() && (rows.empty() || (wanted.empty() && clusters.size() > 1))) {
    throw Question("holds rows of " + some_of({clusters.begin(), clusters.end()}), "cluster=NAME for one of them",
                   "cluster=" + *clusters.begin());
  }
  return rows;
}

std::optional<double> number_at(Log& log, const Table& table, const CellRow& row, std::string_view heading) {
  const std::optional<double> number =
      number_in(located(log.document().place(row.line), [&] { return table.plain_number(table.cell(row, heading)); }));
  if (!number) {
    log.leave_out(row.line, fmt::format("its {} is not a number", heading));
  }
  return number;
}

/// Each row says that a product takes intercept + mnk * m * n * k seconds. Each CPU's median gives a measurement for
/// each depth.
void read_regressions(Log& log, const Table& table) {
  std::map<std::string, std::vector<std::tuple<double, Seconds, std::size_t>>> by_cpu; // slope, intercept, line
  for (const CellRow* row : rows_of_cluster(log, table)) {
    const std::string function = lower(table.cell(*row, "function"));
    if (!is_one_of(function, {"dgemm", "sgemm"})) {
      log.leave_out(row->line, "its function is neither dgemm nor sgemm");
      continue;
    }
    const std::optional<double> intercept = number_at(log, table, *row, "intercept");
    if (const std::optional<double> slope = number_at(log, table, *row, "mnk"); intercept && slope) {
      by_cpu[fmt::format("{} {} {}", function, table.cell(*row, "node"), table.cell(*row, "cpu"))].emplace_back(
          *slope, *intercept, row->line);
    }
  }
  const auto& given = log.given().job.options.values;
  if (!by_cpu.empty() && !given.contains("ranks-per-node")) {
    throw Question("does not say how many products ran at once on a node", "--ranks-per-node", "ranks-per-node=32");
  }
  for (auto& [cpu, regressions] : by_cpu) {
    std::ranges::sort(regressions);
    const auto [slope, intercept, line] = regressions[regressions.size() / 2];
    const std::string& ranks = given.at("ranks-per-node");
    for (const double depth : regression_depths) {
      log.add(line,
              log.job("gemm", {{"size", fmt::format("{0}x{0}x{1}", whole(regression_side), whole(depth))},
                               {"precision", cpu.starts_with('d') ? "double" : "single"},
                               {"device", "cpu"},
                               {"library", log.mpi_library()},
                               {"nodes", "1"},
                               {"ranks", ranks},
                               {"ranks-per-node", ranks}}),
              intercept + slope * regression_side * regression_side * depth);
    }
  }
}

void read_calls(Log& log, const Table& table) {
  for (const CellRow* row : rows_of_cluster(log, table)) {
    if (!same_name(table.cell(*row, "experiment"), "pingpong")) {
      log.leave_out(row->line, "it times one end's call, and workloads time whole transfers");
      continue;
    }
    const std::optional<double> bytes = number_at(log, table, *row, "msg_size");
    if (const std::optional<double> round_trip = number_at(log, table, *row, "duration"); bytes && round_trip) {
      Facts facts = whereabouts(log, {.ranks = 2, .has_only_pairs = true});
      facts.insert({{"bytes", whole(*bytes)}, {"device", "cpu"}, {"library", log.mpi_library()}});
      log.add(row->line, log.job("pingpong", facts), *round_trip / 2);
    }
  }
}

} // namespace

void read_timing_tables(Log& log) {
  if (const std::optional<Table> table = Table::find(log.document(), {"intercept", "mnk", "function"})) {
    log.recognise("kernel regressions");
    read_regressions(log, *table);
  } else if (const std::optional<Table> calls = Table::find(log.document(), {"experiment", "msg_size", "duration"})) {
    log.recognise("MPI timings");
    read_calls(log, *calls);
  }
}

} // namespace fabricast::measuring
