#include <cstdio>

#include "tools/cli/command.hpp"
#include "tools/cli/progress.hpp"
#include "tools/cli/report_option.hpp"
#include "tools/report/run_report.hpp"

namespace fabricast::cli {
namespace {

constexpr Argument trace_file{
    .name = "TRACE", .help = "Ours, SimGrid's, GOAL or OTF2: a file, or the recorder's folder", .required = true};
constexpr Argument summary{.name = "--summary",
                           .help = "Add the communication matrix and the message sizes",
                           .takes = Argument::Takes::nothing};
constexpr Argument timeline_file{"--timeline", "Also write what each rank does, for Perfetto", "FILE.json"};
constexpr Argument trace_output{"-o,--output", "The file to write; one that ends in .gz is compressed", "FILE"};

RunFiles files_of(const Request& request) {
  const auto path = [&](const Argument& file) {
    return request.has(file) ? std::optional<std::filesystem::path>(request.text(file)) : std::nullopt;
  };
  return {path(report_file), path(timeline_file), request.words};
}

std::string answer_run(const Request& request) {
  const RunFiles files = files_of(request);
  return is_series(request.job)
             ? render(run_series_and_report(request.job, files, ProgressLine().observers()), request.format)
             : render(run_and_report(request.job, files, ProgressLine().observers()), request.format);
}

std::string answer_replay(const Request& request) {
  const Replay replay = replay_and_report(request.text(trace_file), request.job, request.has(summary),
                                          files_of(request), ProgressLine().observers());
  std::fputs(unsupported_warning(replay.trace).c_str(), stderr);
  return render(replay, request.format);
}

std::string answer_trace(const Request& request) {
  return render(write_trace(request.job, request.text(trace_output)), request.format);
}

} // namespace

Command run_command() {
  return {.name = "run",
          .summary = "Predict a workload on a platform",
          .workloads = Command::Workloads::required,
          .arguments = {report_file, timeline_file},
          .job_options = job_parameters(),
          .answer = answer_run};
}

Command replay_command() {
  return {.name = "replay",
          .summary = "Predict a recorded trace on a platform",
          .arguments = {trace_file, summary, report_file, timeline_file},
          .own_options = trace_workload().parameters,
          .job_options = job_parameters(),
          .answer = answer_replay};
}

Command trace_command() {
  return {.name = "trace",
          .summary = "Write a workload as a trace",
          .workloads = Command::Workloads::required,
          .arguments = {trace_output},
          .own_options = {&trace_format_parameter()},
          .job_options = job_parameters(),
          .answer = answer_trace};
}

} // namespace fabricast::cli
