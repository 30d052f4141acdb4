#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace fabricast::study {

struct SlurmOptions {
  std::string program;             // the path of `fabricast`, as the nodes see it
  std::size_t tasks = 0;           // 0 for the usual number
  std::vector<std::string> sbatch; // more options for it, one word each
};

/// The shards of a study, as tasks.
struct JobArray {
  std::string command;          // its words, quoted for a shell
  std::filesystem::path folder; // for the script, the logs and the shards
  std::string digest;           // of the study
  std::size_t tasks = 1;
};

/// Submits the array unless it is still in the queue from an earlier call, and waits until it has left. It calls
/// `look` now and then. Throws InputError if Slurm is missing or refuses the job.
void run_job_array(const JobArray& array, const SlurmOptions& options, const std::function<void()>& look);

/// The journals that tasks have begun in an array's folder.
std::vector<std::filesystem::path> shards_in(const std::filesystem::path& folder);

} // namespace fabricast::study
