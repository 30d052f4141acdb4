// The Intel MPI Benchmarks. A run has a table for each benchmark and each number of active ranks.

#include <algorithm>

#include "tools/measurements/whereabouts.hpp"

namespace fabricast::measuring {
namespace {

using namespace importing;

constexpr std::string_view title_mark = "# Benchmarking ";
constexpr std::string_view run_mark = "Calling sequence was";

struct Benchmark {
  std::string_view name, workload;
  std::string_view ways;
  std::string_view window;
};

constexpr Benchmark benchmarks[] = {{"pingpong", "pingpong"},
                                    {"pingpongspecificsource", "pingpong"},
                                    {"pingping", "bandwidth", "both", "1"},
                                    {"pingpingspecificsource", "bandwidth", "both", "1"},
                                    {"uniband", "bandwidth", "one", "64"},
                                    {"biband", "bandwidth", "both", "64"},
                                    {"sendrecv", "sendrecv"},
                                    {"allreduce", "allreduce"},
                                    {"reduce", "reduce"},
                                    {"reduce_scatter", "reduce-scatter"},
                                    {"allgather", "allgather"},
                                    {"allgatherv", "allgatherv"},
                                    {"gather", "gather"},
                                    {"gatherv", "gatherv"},
                                    {"scatter", "scatter"},
                                    {"scatterv", "scatterv"},
                                    {"alltoall", "alltoall"},
                                    {"alltoallv", "alltoallv"},
                                    {"bcast", "bcast"},
                                    {"barrier", "barrier"}};

/// What stands between a table's title and its rows.
struct Heading {
  double size = 0, groups = 1, waiting = 0; // ranks in a group, groups at work, and idle ranks
  bool is_consecutive = true;
  Views columns;
  std::size_t end = 0;

  std::optional<std::size_t> column(std::string_view name) const {
    const auto found = std::ranges::find(columns, name);
    return found != columns.end() ? std::optional<std::size_t>(found - columns.begin()) : std::nullopt;
  }
};

Heading read_heading(const Views& lines, std::size_t title, std::size_t end) {
  Heading heading;
  double next_rank = 0;
  for (heading.end = title + 1; heading.end < end && heading.columns.empty(); ++heading.end) {
    const std::string_view text = lines[heading.end];
    if (contains(text, "#repetitions")) {
      heading.columns = split(text);
    } else if (contains(text, "#processes")) {
      heading.size = number_after(text, "#processes").value_or(0);
    } else if (contains(text, " groups of ")) {
      heading.groups = number_after(text, "(").value_or(0);
      heading.size = number_after(text, " groups of ").value_or(0);
    } else if (contains(text, " additional process")) {
      heading.waiting = number_after(text, "(").value_or(0);
    } else if (text.starts_with('#')) {
      for (const double rank : leading_numbers(text.substr(contains(text, "Group") ? text.find(':') + 1 : 1))) {
        heading.is_consecutive = heading.is_consecutive && rank == next_rank++;
      }
    }
  }
  return heading;
}

Facts facts_of(const Log& log, const Benchmark& benchmark, const Heading& heading, const Seen& seen, bool on_gpus) {
  Facts facts = whereabouts(log, seen);
  facts["device"] = on_gpus ? "gpu" : "cpu";
  facts["library"] = log.mpi_library();
  if (heading.groups > 1 || heading.waiting > 0) {
    facts["group-size"] = whole(heading.size);
    facts["groups"] = whole(heading.groups);
  }
  if (!benchmark.ways.empty()) {
    facts["ways"] = benchmark.ways;
    facts["window"] = benchmark.window;
  }
  return facts;
}

void read_rows(Log& log, const Benchmark& benchmark, const Heading& heading, std::size_t end, Facts facts) {
  const std::optional<std::size_t> rate = heading.column("Msg/sec");
  const std::size_t column =
      rate.value_or(heading.column("t_max[usec]").value_or(heading.column("t[usec]").value_or(most_ranks)));
  const bool has_sizes = heading.columns.front() == "#bytes";
  const bool is_collective = !is_one_of(benchmark.workload, {"pingpong", "bandwidth", "sendrecv"});
  for (std::size_t line = heading.end; line < end && !log.lines()[line].starts_with('#'); ++line) {
    const std::string_view text = log.lines()[line];
    const std::vector<double> numbers = leading_numbers(text);
    if (numbers.empty()) {
      continue;
    }
    if (contains(text, "out-of-mem") || contains(text, "time-out") || contains(text, "int-overflow")) {
      log.leave_out(line, "IMB gave up on this size, for lack of memory or time");
    } else if (numbers.size() < heading.columns.size() || column >= numbers.size() ||
               (rate ? log.is_open(line) : log.is_cut(line))) {
      log.leave_out(line, "the row is cut off, or broken by other output");
    } else if (has_sizes && numbers[0] == 0 && is_collective) {
      log.leave_out(line, "with no data, the library skips what is to be measured");
    } else {
      if (has_sizes) {
        facts["bytes"] = whole(numbers[0]);
      }
      const double senders = heading.size / (benchmark.ways == "one" ? 2 : 1);
      log.add(line, log.job(std::string(benchmark.workload), facts),
              rate ? senders / numbers[column] : numbers[column] * microsecond);
    }
  }
}

/// What the lines above a run's first table say.
struct Run {
  std::map<std::int64_t, std::string> hosts;
  bool on_gpus = false;
  bool maps_ranks = false;
};

void read_table(Log& log, std::size_t title, std::size_t end, const Run& run) {
  std::string name = lower(trimmed(log.lines()[title].substr(title_mark.size()))).substr(0, 80);
  name.erase(0, name.starts_with("multi-") ? name.find('-') + 1 : 0);
  const auto* benchmark = std::ranges::find(benchmarks, name, &Benchmark::name);
  const Heading heading = read_heading(log.lines(), title, end);
  const double ranks = heading.size * heading.groups + heading.waiting;
  if (benchmark == std::end(benchmarks)) {
    log.leave_out(title, fmt::format("no workload does what IMB's {} times", name));
  } else if (heading.columns.empty() || heading.size < 1 || heading.groups < 1 || heading.waiting < 0 ||
             ranks > most_ranks) {
    log.leave_out(title, "the table's heading is cut off or damaged");
  } else if (heading.column("Msg/sec").has_value() != name.ends_with("band")) {
    log.leave_out(title, "its columns are not those of IMB-MPI1, whose benchmarks are modelled");
  } else if (!heading.is_consecutive || run.maps_ranks) {
    log.leave_out(title, "-map has reordered the ranks, so the groups are not consecutive");
  } else if (heading.columns.front() == "Group" || (heading.groups > 1 && heading.column("Msg/sec"))) {
    log.leave_out(title, "its figures are not those of the slowest group; run IMB without -multi");
  } else {
    const Seen seen{static_cast<std::int64_t>(ranks), run.hosts, ranks == 2};
    read_rows(log, *benchmark, heading, end, facts_of(log, *benchmark, heading, seen, run.on_gpus));
  }
}

} // namespace

void read_imb(Log& log) {
  const Views& lines = log.lines();
  Run run;
  std::size_t last_title = 0;
  for (std::size_t line = 0; line < lines.size(); ++line) {
    if (contains(lines[line], run_mark)) {
      log.recognise("IMB");
      run = {intel_mpi_hosts(log, last_title, line)};
      last_title = line;
    } else if (lines[line].starts_with('#') && contains(lines[line], "IMB-")) {
      run.on_gpus = contains(lines[line], "-GPU") && !contains(lines[line], "-mem_alloc_type cpu") &&
                    !contains(lines[line], "-mem_alloc_type host");
      run.maps_ranks = contains(lines[line], " -map ");
    } else if (lines[line].starts_with(title_mark)) {
      log.recognise("IMB");
      read_table(log, line, log.find(title_mark, line + 1).value_or(lines.size()), run);
      last_title = line;
    }
  }
  if (last_title > 0 && !log.find("entering MPI_Finalize", last_title)) {
    log.leave_out(lines.size() - 1, "the run did not finish, and what it had yet to measure is missing");
  }
}

} // namespace fabricast::measuring
