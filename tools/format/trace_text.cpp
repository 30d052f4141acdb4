#include "tools/format/trace_text.hpp"

#include <fmt/format.h>

#include "tools/format/result_text.hpp"
#include "tools/format/text.hpp"

namespace fabricast {
namespace {

constexpr int most_matrix_columns = 8;

Row time_row(const std::string& name, Seconds predicted, Seconds recorded, bool has_times) {
  Row row = {name, time_text(predicted)};
  if (has_times) {
    row.push_back(time_text(recorded));
    row.push_back(recorded > 0 ? fmt::format("{:.2f}", predicted / recorded) : "-");
  }
  return row;
}

std::string activities(const Replay& replay) {
  const TraceReport& trace = replay.trace;
  if (trace.activities.empty()) {
    return "";
  }
  std::vector<Row> rows = {trace.has_times ? Row{"", "predicted", "recorded", "ratio"} : Row{"", "predicted"}};
  for (const ActivityTime& activity : trace.activities) {
    rows.push_back(time_row(activity.name, activity.predicted_s, activity.recorded_s, trace.has_times));
  }
  rows.push_back(time_row("whole run", replay.result.time_s, trace.recorded_time_s, trace.has_times));
  const std::string scaled =
      trace.compute_scale == 1 ? "" : fmt::format("; measured compute is scaled by {:.3g}", trace.compute_scale);
  return fmt::format("\nTime by kind of call, on the average rank{}\n", scaled) +
         table(rows, trace.has_times ? "<>>>" : "<>");
}

/// Consecutive ranks are taken together, so that any job fits the screen.
std::string matrix(const std::vector<PairTraffic>& pairs, int ranks) {
  const int width = (ranks + most_matrix_columns - 1) / most_matrix_columns;
  const int columns = (ranks + width - 1) / width;
  std::vector<std::vector<Bytes>> cells(columns, std::vector<Bytes>(columns));
  for (const PairTraffic& pair : pairs) {
    cells[pair.from / width][pair.to / width] += pair.bytes;
  }
  std::vector<Row> rows = {{""}};
  for (int from = 0; from < columns; ++from) {
    const int first = from * width;
    const int last = std::min(first + width, ranks) - 1;
    const std::string label = first == last ? std::to_string(first) : fmt::format("{}-{}", first, last);
    rows.front().push_back(label);
    rows.push_back({label});
    for (const Bytes bytes : cells[from]) {
      rows.back().push_back(bytes > 0 ? format_quantity(bytes, Dimension::size) : "-");
    }
  }
  return "\nBytes from the ranks of each row to those of each column\n" + table(rows, std::string(columns + 1, '>'));
}

std::string sizes(const std::vector<SizeClass>& classes) {
  std::vector<Row> rows;
  rows.reserve(classes.size());
  for (const SizeClass& size : classes) {
    rows.push_back({"up to", counted(size.up_to_bytes, "byte"), counted(size.messages, "message"),
                    format_quantity(size.bytes, Dimension::size)});
  }
  return "\nMessage sizes\n" + table(rows, "<>>>");
}

} // namespace

std::string as_text(const Replay& replay) {
  const TraceReport& trace = replay.trace;
  return as_text(replay.result) + activities(replay) +
         (trace.matrix.empty() ? "" : matrix(trace.matrix, replay.result.ranks) + sizes(trace.sizes));
}

std::string as_text(const WrittenTrace& written) {
  const std::string files =
      fmt::format("Wrote {}, a trace of {}.\n", fmt::join(written.files, " and "), counted(written.ranks, "rank"));
  return written.smpirun.empty()
             ? files
             : files + "With the files of `platform export`, SimGrid replays it as:\n  " + written.smpirun + "\n";
}

std::string as_text(const WrittenKit& written) {
  return fmt::format("Wrote {} to {}. Copy the folder to the cluster; its README.md says what to do there.\n",
                     counted(std::ssize(written.files), "file"), written.folder);
}

std::string calls_text(const std::map<std::string, std::int64_t>& calls) {
  std::vector<std::string> parts;
  parts.reserve(calls.size());
  for (const auto& [name, count] : calls) {
    parts.push_back(fmt::format("{} ({})", name, counted(count, "call")));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

std::string unsupported_warning(const TraceReport& report) {
  return report.unsupported.empty()
             ? ""
             : fmt::format("fabricast: warning: these are not simulated, and keep their recorded time: {}\n",
                           calls_text(report.unsupported));
}

} // namespace fabricast
