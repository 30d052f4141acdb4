#include <cstdlib>
#include <filesystem>

#include "platforms/description/description.hpp"
#include "platforms/input.hpp"
#include "tools/cli/command.hpp"
#include "tools/cli/progress.hpp"
#include "tools/cli/report_option.hpp"
#include "tools/explain/explain.hpp"
#include "tools/study/campaign.hpp"

namespace fabricast::cli {
namespace {

using namespace study;
using enum Argument::Takes;

constexpr Argument subject{.name = "STUDY",
                           .help = "A study's .toml file, a built-in study, or a trace, in place of a workload",
                           .names = shipped_study_names};
constexpr Argument trace{"TRACE", "A recorded trace, in place of a workload"};
constexpr Argument vary{"--vary",
                        "An option or a --set key, and its values: a list like 1,2,4, or a range like 1..8, 0..100+25 "
                        "or 1..64x2; may be repeated",
                        "NAME=VALUES", many};
constexpr Argument output{"-o,--output", "Write a row for each point to this .csv or .json file", "FILE"};
constexpr Argument overwrite{"--overwrite", "Replace an output that holds other results", "", nothing};
constexpr Argument shard{"--shard", "Run only the Ith of N parts, for `fabricast merge` to join", "I/N"};
constexpr Argument slurm{"--slurm", "Submit the study as a Slurm job array, wait, and collect it", "", nothing};
constexpr Argument tasks{"--tasks", "Tasks in the job array (default 16)", "N"};
constexpr Argument sbatch{"--sbatch", "An option for sbatch, as in --sbatch=--partition=cpu; may be repeated", "OPTION",
                          many};
constexpr Argument toml{"--toml", "Print a built-in study's file, to copy and change", "", nothing};
constexpr Argument shards{"SHARD", "The output of each shard, with its .journal beside it", "", many, true};

/// The relocatable archive's launcher says where it is, since the process is then that of the archive's loader.
std::string own_path() {
  const char* launcher = std::getenv("FABRICAST_PROGRAM");
  return launcher != nullptr ? launcher : std::filesystem::read_symlink("/proc/self/exe");
}

Campaign campaign_of(const Request& request) {
  Campaign campaign{request.text(output), request.has(overwrite), request.text(shard)};
  if (request.has(slurm)) {
    const int count = request.text(tasks).empty() ? 0 : parse_index(request.text(tasks)).value_or(0);
    if (request.has(tasks) && count < 1) {
      throw InputError("--tasks {}: give a whole number, 1 or more", request.text(tasks));
    }
    campaign.slurm = {own_path(), static_cast<std::size_t>(count), request.list(sbatch)};
  } else if (request.has(tasks) || request.has(sbatch)) {
    throw InputError("--tasks and --sbatch go with --slurm");
  }
  return campaign;
}

std::string answer_study(const Request& request, bool searches) {
  if (request.job.workload.empty() == request.text(subject).empty()) {
    throw InputError("name one workload, trace or study file, or a built-in study:\n{}", shipped_studies_text());
  }
  if (request.has(toml)) {
    const std::string text = shipped_study_text(request.text(subject));
    return request.format == Format::json ? as_json("toml", text) : text;
  }
  const StudyRequest asked{request.text(subject), request.job, request.list(vary), searches};
  return reported("sweep", run_campaign(asked, campaign_of(request), ProgressLine().steps()), request);
}

std::string answer_merge(const Request& request) {
  return reported("sweep", merge_shards(request.list(shards), campaign_of(request), ProgressLine().steps()), request);
}

std::string answer_explain(const Request& request) {
  const std::string path = request.text(trace);
  if (request.job.workload.empty() == path.empty()) {
    throw InputError("name one workload or trace, as in 'explain fft --nodes 4'");
  }
  if (std::error_code ignored; !path.empty() && !std::filesystem::exists(path, ignored)) {
    throw InputError(unknown_name("workload or trace", path, names_in(workloads())));
  }
  return reported("explain", explain({request.job, path}, ProgressLine().steps()), request);
}

Parameters with_trace_options(Parameters own) {
  own.insert(own.end(), trace_workload().parameters.begin(), trace_workload().parameters.end());
  return own;
}

Command study_command(const std::string& name, const std::string& summary, bool searches) {
  return with_report({.name = name,
                      .summary = summary,
                      .workloads = Command::Workloads::optional,
                      .arguments = {subject, vary, output, overwrite, shard, slurm, tasks, sbatch, toml},
                      .own_options = with_trace_options(study_parameters()),
                      .job_options = job_parameters(),
                      .answer = [searches](const Request& request) { return answer_study(request, searches); }});
}

} // namespace

Command explain_command() {
  return with_report({.name = "explain",
                      .summary = "Name a job's bottleneck, and rank the upgrades that would help",
                      .workloads = Command::Workloads::optional,
                      .arguments = {trace},
                      .own_options = with_trace_options({&assumptions_parameter()}),
                      .job_options = job_parameters(),
                      .answer = answer_explain});
}

Command sweep_command() {
  return study_command("sweep", "Vary options or platform values, and compare the results", false);
}

Command search_command() {
  return study_command("search", "Find the best options for a job, or the best machine for a goal", true);
}

Command merge_command() {
  return with_report({.name = "merge",
                      .summary = "Join the shards of a study",
                      .arguments = {shards, output, overwrite},
                      .answer = answer_merge});
}

} // namespace fabricast::cli
