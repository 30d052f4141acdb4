#include <cstdio>

#include "tools/cli/command.hpp"
#include "tools/cli/progress.hpp"
#include "tools/format/render.hpp"
#include "tools/run.hpp"

namespace fabricast::cli {
namespace {

constexpr Argument trace_file{
    .name = "TRACE", .help = "Ours, SimGrid's, GOAL or OTF2: a file, or the recorder's folder", .required = true};
constexpr Argument summary{.name = "--summary",
                           .help = "Add the communication matrix and the message sizes",
                           .takes = Argument::Takes::nothing};
constexpr Argument trace_output{"-o,--output", "The file to write; one that ends in .gz is compressed", "FILE"};

std::string answer_run(const Request& request) {
  return is_series(request.job) ? render(run_series(request.job, ProgressLine().observers()), request.format)
                                : render(run(request.job, ProgressLine().observers()), request.format);
}

std::string answer_replay(const Request& request) {
  const Replay replay =
      replay_trace(request.text(trace_file), request.job, request.has(summary), ProgressLine().observers());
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
          .job_options = job_parameters(),
          .answer = answer_run};
}

Command replay_command() {
  return {.name = "replay",
          .summary = "Predict a recorded trace on a platform",
          .arguments = {trace_file, summary},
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
