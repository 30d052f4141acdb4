#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "tools/job.hpp"
#include "tools/platform_queries.hpp"

namespace fabricast::cli {

/// An operand or option that belongs to a command, and is no part of the job.
struct Argument {
  enum class Takes { nothing, one, many };

  std::string_view name; // "FILE" for an operand; "--summary" or "-o,--output" for an option
  std::string_view help;
  std::string_view placeholder = "VALUE";
  Takes takes = Takes::one;
  bool required = false;
  std::vector<std::string> (*names)() = nullptr; // the built-in things that an operand may name, for completion

  bool is_operand() const { return !name.starts_with('-'); }
};

/// What the user typed.
struct Request {
  Job job;
  Format format = Format::text;
  std::vector<std::string> words; // all that follows the program's name
  std::map<std::string_view, std::vector<std::string>> given;

  bool has(const Argument& argument) const { return given.contains(argument.name); }
  std::vector<std::string> list(const Argument& argument) const {
    return has(argument) ? given.at(argument.name) : std::vector<std::string>();
  }
  /// Empty if it was left out.
  std::string text(const Argument& argument) const { return has(argument) ? given.at(argument.name).back() : ""; }
};

/// Returns what goes to standard output.
using Answer = std::function<std::string(const Request&)>;

/// The one declaration of a command. Parsing, help, the manual page and completion all read it.
struct Command {
  /// Whether a workload's name, and then its options, follow the command's.
  enum class Workloads { none, required, optional };

  std::string name, summary;
  Workloads workloads = Workloads::none;
  std::vector<Argument> arguments;
  Parameters own_options; // they go into the job too
  Parameters job_options; // with any of these comes --set
  Answer answer;          // none for a group
  std::vector<Command> commands;
};

/// Its help, with its values and default.
std::string describe(const Parameter& parameter);

/// Every command, in the order of the help page.
std::vector<Command> commands();

} // namespace fabricast::cli
