// heFFTe's speed3d_c2c and speed3d_r2c.

#include <algorithm>

#include "tools/measurements/whereabouts.hpp"

namespace fabricast::measuring {
namespace {

using namespace importing;

constexpr std::string_view banner = "heFFTe performance test";

using Report = std::map<std::string_view, std::string_view>; // its lines, by the label before the colon

/// What the report leaves out, from a command line that the job's script echoed.
Facts facts_of_command(std::string_view command) {
  Facts facts;
  for (const std::string_view word : split(command)) {
    if (contains(word, "speed3d_")) {
      facts["transform"] = word.substr(word.rfind('_') + 1);
    } else if (is_one_of(word, {"-a2a", "-a2av"})) {
      facts["exchange"] = word == "-a2a" ? "alltoall" : "alltoallv";
    } else if (is_one_of(word, {"-p2p", "-p2p_pl"})) {
      facts["exchange"] = word == "-p2p" ? "p2p" : "pipelined";
    }
  }
  return facts;
}

/// By default it starts and ends on the same bricks, with pencils between them.
bool has_usual_grids(std::string_view grids, std::string_view command) {
  const Views each = split(trimmed(grids, "() "), "()");
  return !each.empty() && each.front() == each.back() && !contains(command, "-slabs") &&
         !contains(command, "-ingrid") && !contains(command, "-batch") && !contains(command, "-subcomm") &&
         !contains(command, "speed3d_r2r");
}

void read_report(Log& log, std::size_t start, std::size_t end, std::string_view command) {
  Report report;
  std::size_t time_line = start;
  for (std::size_t line = start + 1; line < end && !log.is_open(line) && !report.contains("Tolerance"); ++line) {
    const std::string_view text = log.lines()[line];
    if (const std::size_t colon = text.find(':'); colon != std::string_view::npos) {
      report.try_emplace(text.substr(0, colon), trimmed(text.substr(colon + 1)));
      time_line = text.starts_with("Time per run") ? line : time_line;
    }
  }
  const std::optional<int> ranks = Scanner(report["MPI ranks"]).integer();
  const std::optional<double> tolerance = number_in(report["Tolerance"]);
  const std::vector<double> time = leading_numbers(report["Time per run"]);
  if (ranks.value_or(0) < 1 || !tolerance || time.empty() || report["Size"].empty()) {
    return log.leave_out(start, "the report is cut off");
  }
  if (!has_usual_grids(report["Grids"], command)) {
    return log.leave_out(start,
                         "only heFFTe's default sequence is modelled: one transform, from bricks by pencils to bricks");
  }
  Facts facts = facts_of_command(command);
  if (!facts.contains("transform") && !log.given().job.options.values.contains("transform")) {
    throw Question("does not say which speed3d wrote it",
                   "transform=c2c or transform=r2c, and the exchange if it was not alltoallv", "transform=c2c");
  }
  facts.merge(whereabouts(log, {ranks}));
  const std::string backend = lower(report["Backend"]);
  constexpr double loosest_double = 1e-8; // it accepts 1e-11 in double precision, and 5e-4 in single
  facts.insert({{"size", std::string(report["Size"])},
                {"precision", *tolerance < loosest_double ? "double" : "single"},
                {"layout", "bricks"},
                {"direction", "both"},
                {"library", log.mpi_library()},
                {"device", is_one_of(backend, {"cufft", "rocfft", "onemkl"}) ? "gpu" : "cpu"}});
  std::vector<std::string> settings;
  if (contains(command, "-no-gpu-aware")) {
    settings.emplace_back("mpi.gpu-aware=no");
  }
  log.add(time_line, log.job("fft", facts, settings), 2 * time.front()); // it prints half of forward and backward
}

} // namespace

void read_speed3d(Log& log) {
  std::string_view command;
  for (std::size_t line = 0; line < log.lines().size(); ++line) {
    if (contains(log.lines()[line], "speed3d_")) {
      command = log.lines()[line];
    } else if (contains(log.lines()[line], banner)) {
      log.recognise("speed3d");
      read_report(log, line, log.find(banner, line + 1).value_or(log.lines().size()), std::exchange(command, {}));
    }
  }
}

} // namespace fabricast::measuring
