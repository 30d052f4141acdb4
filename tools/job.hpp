#pragma once

#include <memory>
#include <string>
#include <vector>

#include "platforms/platform.hpp"
#include "sim/parameter.hpp"

namespace fabricast {

/// A question as the user typed it. It is all text, so it can be stored, varied or sent to another process.
struct Job {
  std::string workload; // empty in a question about the platform alone
  Options options;
  std::vector<std::string> settings; // each "KEY=VALUE" of `--set`
};

/// The options that choose a platform and place ranks on it.
const Parameters& placement_parameters();

/// Those and the replay's: the options that every workload takes.
const Parameters& job_parameters();

/// `--platform` and `--set`.
const Parameter& platform_parameter();
const Parameter& set_parameter();

/// Refuses an option that is not among `known`, or whose value its declaration does not allow.
void check_options(const Options& options, const Parameters& known);

/// The same, for a job that takes the workload's `own` options beside those of every job.
void check_job_options(const Options& options, const Parameters& own);

/// For a worker process. If SimGrid aborts on the user's file, that is bad input.
std::unique_ptr<Platform> open_platform(const Job& job);

} // namespace fabricast
