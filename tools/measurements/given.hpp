#pragma once

#include "platforms/import/text.hpp"
#include "tools/job.hpp"
#include "workloads/workload.hpp"

namespace fabricast::measuring {

/// What a user says about a file, beside its job's options and settings.
struct Given {
  Job job;
  std::string cluster; // whose rows to take from a table of several machines
  bool is_skipped = false;
};

/// `above`, and whatever of `below` does not contradict it.
Job overlaid(Job below, const Job& above);

/// Without the options that belong to other workloads.
Job narrowed(Job job, const Workload& workload);

/// The option of any job or workload that `name` spells; null if there is none.
const Parameter* find_option(std::string_view name);

/// Refuses a name that is no option, no `--set` key and none of `others`.
void check_name(const std::string& name, std::vector<std::string> others);

/// Sets `workload`, an option or a `--set` key. A path is taken from the folder of `named_in`.
void assign(Job& job, const std::string& name, const std::string& value, const std::string& named_in);

/// `path` as the file `named_in` means it.
std::string beside(const std::string& named_in, const std::string& path);

/// An argument of a command: "PATH", or "PATH:NAME=VALUE:NAME=VALUE". A shell leaves the wildcards in that as they are.
struct Operand {
  explicit Operand(const std::string& text);

  std::vector<std::string> paths;
  Given given;
};

/// Lines of a file name's pattern and what holds for the files that match it.
class LogLists {
public:
  static bool is_list(const importing::Document& document);
  void read(const importing::Document& document);
  /// `given` under every line that matches, in turn.
  Given apply(const std::string& path, Given given) const;

private:
  std::vector<std::pair<std::string, Given>> rules_;
};

Given overlaid(const Given& below, const Given& above);

} // namespace fabricast::measuring
