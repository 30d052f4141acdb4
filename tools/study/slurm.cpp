#include "tools/study/slurm.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <thread>

#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <sys/wait.h>
#include <unistd.h>

#include "sim/errors.hpp"
#include "tools/format/text.hpp"
#include "tools/output_files.hpp"
#include "tools/study/fingerprint.hpp"

namespace fabricast::study {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr int not_found = 127; // as the shell reports it
constexpr int most_silent_polls = 10;
constexpr std::chrono::milliseconds shortest_wait = 500ms;
constexpr std::chrono::milliseconds longest_wait = 30s; // a controller serves many users

struct Said {
  int status = 0;
  std::string text; // on both streams
};

Said call(const std::vector<std::string>& words) {
  std::FILE* pipe = popen((shell_line(words) + " 2>&1 </dev/null").c_str(), "re");
  if (pipe == nullptr) {
    throw std::system_error(errno, std::generic_category(), "cannot start " + words.front());
  }
  std::string text;
  for (int letter = 0; (letter = std::fgetc(pipe)) != EOF;) {
    text += static_cast<char>(letter);
  }
  const int status = pclose(pipe);
  if (WIFEXITED(status) && WEXITSTATUS(status) == not_found) {
    throw InputError("--slurm needs {}, which is not on the PATH; run this on the cluster, or use --shard",
                     words.front());
  }
  return {status, boost::trim_copy(text)};
}

/// Slurm reads no directive below the first command, so nothing that the user typed can become one.
std::string script_of(const JobArray& array, const SlurmOptions& options) {
  return fmt::format(
      "#!/bin/sh\n"
      "set -eu\n"
      "cd {0}\n"
      "exec {1} {2} --overwrite --shard \"$SLURM_ARRAY_TASK_ID/{3}\" "
      "--output={4}\"/shard-$SLURM_ARRAY_TASK_ID-of-{3}.csv\"\n",
      shell_word(fs::current_path()), shell_word(options.program), array.command, array.tasks,
      shell_word(array.folder));
}

void submit(const JobArray& array, const SlurmOptions& options, const std::string& name) {
  const fs::path folder = fs::absolute(array.folder);
  std::error_code ignored; // writing the script reports it
  fs::create_directory(folder, ignored);
  write_files({{folder / "job.sh", script_of(array, options)}});
  const std::string logs = boost::replace_all_copy(folder.string(), "%", "%%");
  std::vector<std::string> words = {"sbatch"};
  words.insert(words.end(), options.sbatch.begin(), options.sbatch.end());
  words.insert(words.end(), {"--job-name=" + name, fmt::format("--array=1-{}", array.tasks),
                             "--output=" + logs + "/task-%a.log", folder / "job.sh"});
  if (const Said said = call(words); said.status != 0) {
    throw InputError("Slurm refused the job: {}; pass it options as --sbatch=--partition=NAME", said.text);
  }
}

} // namespace

void run_job_array(const JobArray& array, const SlurmOptions& options, const std::function<void()>& look) {
  constexpr std::size_t digits = 13;
  const std::string name =
      "fabricast-" + digest_of(array.digest + fs::absolute(array.folder).string()).substr(0, digits);
  const auto ask_queue = [&] {
    return call({"squeue", "--noheader", "--all", "--name=" + name, fmt::format("--user={}", getuid()), "--format=%j"});
  };
  const auto is_queued = [&](const Said& queue) { return queue.text.find(name) != std::string::npos; };
  Said queue = ask_queue();
  if (queue.status != 0) {
    throw std::runtime_error("Slurm does not answer: " + queue.text);
  }
  if (!is_queued(queue)) {
    submit(array, options, name);
  }
  const auto start = std::chrono::steady_clock::now();
  int silent_polls = 0;
  do {
    const auto waited = std::chrono::duration_cast<std::chrono::milliseconds>(std::chrono::steady_clock::now() - start);
    std::this_thread::sleep_for(std::clamp(waited / 10, shortest_wait, longest_wait));
    queue = ask_queue();
    look();
    silent_polls = queue.status == 0 ? 0 : silent_polls + 1;
    if (silent_polls == most_silent_polls) {
      throw std::runtime_error(
          fmt::format("Slurm does not answer: {}. The same command collects {} later", queue.text, name));
    }
  } while (queue.status != 0 || is_queued(queue));
}

std::vector<fs::path> shards_in(const fs::path& folder) {
  std::vector<fs::path> journals;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.path().extension() == ".journal") {
      journals.push_back(entry.path());
    }
  }
  return journals;
}

} // namespace fabricast::study
