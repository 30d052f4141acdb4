#include <algorithm>

#include "platforms/input.hpp"
#include "tools/measurements/log.hpp"
#include "tools/measurements/table.hpp"
#include "tools/run.hpp"
#include "tools/trace_replay.hpp"

namespace fabricast::measuring {
namespace {

using namespace importing;

constexpr std::string_view probe_mark = "# fabricast-probe";
constexpr std::string_view probe_end = "# end of the probe";

enum class Role { unnamed, remark, time, trace, option };

struct Column {
  std::string name;
  Role role = Role::option;
};

Column column_of(const std::string& heading) {
  const std::string name = lower(heading);
  if (name.empty()) {
    return {name, Role::unnamed};
  }
  if (name.starts_with('#') ||
      is_one_of(name, {"note", "notes", "comment", "comments", "remark", "remarks", "source", "date"})) {
    return {name, Role::remark};
  }
  if (name.ends_with("_s") || name.ends_with("-s")) {
    std::string field = name;
    std::ranges::replace(field, '-', '_');
    return {field, Role::time};
  }
  if (name == "trace") {
    return {name, Role::trace};
  }
  try {
    check_name(heading, {"workload", "trace", "time_s", "lu_time_s", "note"});
  } catch (const InputError& error) {
    throw InputError("{} To keep a column that is no option, start its heading with #", error.what());
  }
  return {heading};
}

std::vector<Column> columns_of(const Table& table) {
  std::vector<Column> columns;
  for (const std::string& heading : table.headings()) {
    const Column& column = columns.emplace_back(column_of(heading));
    if (column.role > Role::remark && table.column(heading) != columns.size() - 1) {
      throw InputError("the column '{}' stands twice; keep one", heading);
    }
  }
  if (!table.column("time_s") && !table.column("lu_time_s")) {
    throw InputError("a run table needs a column time_s or lu_time_s, with the measured time in seconds");
  }
  return columns;
}

Seconds seconds_in(const std::string& text) {
  const std::optional<double> bare = number_in(text);
  return bare ? *bare : parse_quantity(text, Dimension::time);
}

void take_cell(const Table& table, const Column& column, const std::string& cell, const std::string& path,
               Measurement& run) {
  if (column.role == Role::time) {
    run.carried[column.name] = seconds_in(table.plain_number(cell));
  } else if (column.role == Role::trace) {
    run.trace = beside(path, cell);
  } else if (column.role == Role::option) {
    const bool is_text = is_one_of(lower(column.name), {"gpus", "platform", "hostfile", "class", "partition"});
    assign(run.job, column.name, is_text ? cell : table.plain_number(cell), path);
  }
}

Measurement read_row(const Log& log, const Table& table, const std::vector<Column>& columns, const CellRow& row) {
  Measurement run{.line = static_cast<int>(row.line) + 1};
  for (std::size_t index = 0; index < columns.size(); ++index) {
    const std::string& cell = row.cells[index];
    if (columns[index].role == Role::unnamed && index > 0 && !cell.empty()) { // the first may number the rows
      throw InputError("'{}' stands in a column with no heading", cell);
    }
    if (!cell.empty()) {
      located("column " + columns[index].name,
              [&] { take_cell(table, columns[index], cell, log.document().name(), run); });
    }
  }
  run.field = run.carried.contains("time_s") ? "time_s" : "lu_time_s";
  run.measured_s = run.carried.extract(run.field).mapped();
  if (run.measured_s <= 0) {
    throw InputError("{} is {}; a measured time must be above zero", run.field, run.measured_s);
  }
  if (run.trace.empty() == run.job.workload.empty()) {
    throw InputError("a row names either a workload or a trace");
  }
  const Workload& workload = run.trace.empty() ? find_workload(run.job.workload) : trace_workload();
  if (run.field != "time_s" && std::ranges::count(workload.figures, run.field, &Figure::name) == 0) {
    throw InputError("{} has no {}; put its time under time_s", workload.name, run.field);
  }
  Job below = narrowed(log.given().job, workload);
  below.workload.clear();
  run.job = overlaid(below, run.job);
  run.trace.empty() ? check_single_job(run.job) : check_job_options(run.job.options, workload.parameters);
  return run;
}

/// The probe writes a run table between two marks. Returns the line of a row that it did not finish.
std::optional<std::size_t> check_probe(Log& log, std::size_t start) {
  if (number_after(log.lines()[start], probe_mark) != 1) {
    throw InputError("{}: this release reads version 1 of the probe; write its kit again with `fabricast kit`",
                     log.document().place(start));
  }
  if (log.find(probe_end, start)) {
    return std::nullopt;
  }
  log.leave_out(log.lines().size() - 1, "the probe did not finish, and what it had yet to measure is missing");
  return log.lines().size() - 1;
}

} // namespace

void read_run_table(Log& log) {
  std::optional<Table> table = Table::find(log.document(), {"workload"});
  table = table ? std::move(table) : Table::find(log.document(), {"trace", "time_s"});
  if (!table) {
    return;
  }
  const std::optional<std::size_t> probe = log.find(probe_mark);
  log.recognise(probe ? "probe" : "run table");
  const std::optional<std::size_t> unfinished = probe ? check_probe(log, *probe) : std::nullopt;
  const std::vector<Column> columns =
      located(log.document().place(table->header_line()), [&] { return columns_of(*table); });
  log.check_room(table->rows().size());
  for (const CellRow& row : table->rows()) {
    const auto lacks = [&](std::string_view field) {
      return is_one_of(lower(table->cell(row, field)), {"", "s", "(s)", "[s]"});
    };
    if (lacks("time_s") && lacks("lu_time_s")) { // or it is a row of units
      log.leave_out(row.line, "the row has no measured time");
    } else if (is_one_of(lower(row.cells.front()), {"total", "sum", "average", "mean"})) {
      log.leave_out(row.line, "the row sums up the others");
    } else if (row.line != unfinished) {
      log.add(located(log.document().place(row.line), [&] { return read_row(log, *table, columns, row); }));
    }
  }
}

} // namespace fabricast::measuring
