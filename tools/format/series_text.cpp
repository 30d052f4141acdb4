#include "tools/format/series_text.hpp"

#include <fmt/format.h>

#include "tools/format/result_text.hpp"
#include "tools/format/text.hpp"
#include "workloads/grid.hpp"

namespace fabricast {
namespace {

constexpr std::size_t hpl_columns = 80;

/// The figures that OSU, IMB and nccl-tests print, in their units.
struct Column {
  std::string_view figure, heading;
  double unit;
};
constexpr Column size_columns[] = {{"bandwidth_bytes_per_s", "bandwidth (MB/s)", 1e6},
                                   {"messages_per_s", "messages/s", 1},
                                   {"algbw_bytes_per_s", "algbw (GB/s)", 1e9},
                                   {"busbw_bytes_per_s", "busbw (GB/s)", 1e9}};

/// Formatted as HPL 2.3 does. A workload that reports LU alone has it in two more columns.
std::string hpl_lines(const Series& series, const Workload& workload) {
  const bool shows_lu = series.results.front().figures.contains("lu_time_s");
  const std::string rule = std::string(hpl_columns, '=') + "\n";
  std::string text = fmt::format("{}T/V{:>17}{:>6}{:>6}{:>6}{:>19}{:>23}{}\n{}\n", rule, "N", "NB", "P", "Q", "Time",
                                 "Gflops", shows_lu ? "  LU time   LU Gflops" : "", std::string(hpl_columns, '-'));
  for (std::size_t index = 0; index < series.cases.size(); ++index) {
    const auto& [options, code] = series.cases[index];
    const Result& result = series.results[index];
    const Grid grid = read_grid(options, *workload.grid).value_or(Grid{});
    text += fmt::format("{}{:>12} {:>5} {:>5} {:>5} {:18.2f}    {:19.4e}", code, options.values.at("n"),
                        options.values.at("nb"), grid.a, grid.b, result.time_s, result.figures.at("gflops"));
    text += shows_lu
                ? fmt::format(" {:8.2f} {:11.4e}\n", result.figures.at("lu_time_s"), result.figures.at("lu_gflops"))
                : "\n";
  }
  text += rule;
  for (std::size_t index = 0; index < series.cases.size(); ++index) {
    if (const std::optional<Interval>& interval = series.results[index].interval) {
      text += fmt::format("Run {}: {} interval {:.2f} to {:.2f} s\n", index + 1, percent(interval->confidence),
                          interval->low_s, interval->high_s);
    }
  }
  return text;
}

Row size_row(const Result& result, const Workload& workload, bool as_headings) {
  Row row = as_headings ? Row{"size (B)", "time (us)"}
                        : Row{result.options.at(workload.sizes->name), fmt::format("{:.2f}", result.time_s * 1e6)};
  if (const SeedSpread& spread = result.over_seeds; spread.seeds > 1) {
    row.push_back(as_headings ? "mean (range) over seeds"
                              : fmt::format("{:.2f} ({:.2f} to {:.2f})", spread.mean_s * 1e6, spread.least_s * 1e6,
                                            spread.most_s * 1e6));
  }
  if (const std::optional<Interval>& interval = result.interval) {
    row.push_back(as_headings ? percent(interval->confidence) + " interval"
                              : fmt::format("{:.2f} to {:.2f}", interval->low_s * 1e6, interval->high_s * 1e6));
  }
  // Of the bandwidths, a collective has only those of nccl-tests.
  for (const auto& [figure, heading, unit] :
       std::span(size_columns).subspan(result.figures.contains("algbw_bytes_per_s") ? 1 : 0)) {
    if (const auto found = result.figures.find(std::string(figure)); found != result.figures.end()) {
      row.push_back(as_headings ? std::string(heading) : fmt::format("{:.2f}", found->second / unit));
    }
  }
  std::vector<std::string> algorithms;
  algorithms.reserve(result.algorithms.size());
  for (const AlgorithmUse& use : result.algorithms) {
    algorithms.push_back(use.algorithm);
  }
  row.push_back(as_headings ? "bottleneck" : result.bottleneck);
  row.push_back(as_headings && !algorithms.empty() ? "algorithm" : fmt::format("{}", fmt::join(algorithms, ", ")));
  return row;
}

std::string size_table(const Series& series, const Workload& workload) {
  std::vector<Row> rows = {size_row(series.results.front(), workload, true)};
  for (const Result& result : series.results) {
    rows.push_back(size_row(result, workload, false));
  }
  return table(rows, std::string(rows.front().size() - 2, '>') + "<<");
}

} // namespace

std::string as_text(const Series& series) {
  const Result& largest = *std::ranges::max_element(series.results, {}, &Result::ranks);
  const Workload& workload = find_workload(largest.workload);
  return fmt::format("Predicted for {} on {}; the time is for {}\n", workload.name, largest.platform,
                     largest.time_covers) +
         wrapped("  ", job_text(largest) + "; " + largest.library) + "\n" +
         (series.cases.front().code.empty() ? size_table(series, workload) : hpl_lines(series, workload));
}

} // namespace fabricast
