#include "tools/cli/arguments.hpp"

#include <CLI/CLI.hpp>

#include "sim/errors.hpp"
#include "tools/format/text.hpp"
#include "tools/trace_replay.hpp"
#include "tools/trace_writing.hpp"
#include "workloads/workload.hpp"

namespace fabricast::cli {
namespace {

constexpr std::size_t help_indent = 28;

const char* const examples = R"(Examples:
  fabricast run fft --platform sdumont --class B710 --nodes 100 --ranks-per-node 10 --size 150
  fabricast run hpl-ai --platform phoenix --class GPU-H200-HGX --nodes 2 --set nic.count=4
  fabricast platform show phoenix
  fabricast run fft --help)";

/// CLI11 indents the later lines of a description, but does not break them.
std::string help_lines(const std::string& text) {
  std::string lines = wrapped(std::string(help_indent, ' '), text);
  lines = CLI::detail::find_and_replace(lines, std::string(help_indent, ' '), "");
  lines.pop_back();
  return lines;
}

std::string describe(const Parameter& parameter) {
  const std::string values = parameter.describe_values();
  const std::string fallback = parameter.fallback.empty() ? "" : "default " + parameter.fallback;
  const std::string both = values + (values.empty() || fallback.empty() ? "" : "; ") + fallback;
  return help_lines(parameter.help + (both.empty() ? "" : " (" + both + ")"));
}

/// Declares the commands, and fills the arguments as CLI11 meets them.
class CommandLine {
public:
  CommandLine() {
    app_.ignore_case()->allow_extras()->require_subcommand(0, 1)->footer(examples);
    app_.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
    app_.get_formatter()->column_width(help_indent);
    app_.add_flag_callback(
        "--version", [this] { arguments_.command = Command::version; }, "Print the version");
    add_json_flag(app_);
    add_workloads("run", "Predict a workload on a platform", Command::run);
    add_traces();
    add_platform();
    add_import();
    add_command(app_, "reference", "Print every option and platform value, as Markdown", Command::reference);
  }

  Arguments parse(int argc, const char* const* argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::CallForHelp&) {
      refuse_unknown_words(app_);
      return {.format = arguments_.format, .help = app_.help()};
    } catch (const CLI::ParseError& error) {
      refuse_unknown_words(app_);
      throw InputError("{}; see --help", error.what());
    }
    refuse_unknown_words(app_);
    if (arguments_.command == Command::help) {
      const std::vector<CLI::App*> chosen = app_.get_subcommands();
      if (!chosen.empty()) {
        throw InputError("{} needs one of: {}", chosen[0]->get_name(),
                         CLI::detail::join(commands_of(*chosen[0]), ", "));
      }
      arguments_.help = app_.help();
    }
    return arguments_;
  }

private:
  void add_json_flag(CLI::App& command) {
    command.add_flag_callback(
        "--json", [this] { arguments_.format = Format::json; }, "Print one JSON document instead of text");
  }

  CLI::App& add_group(CLI::App& parent, const std::string& name, const std::string& summary) {
    CLI::App& group = *parent.add_subcommand(name, summary)->footer("");
    add_json_flag(group);
    return group;
  }

  CLI::App& add_command(CLI::App& parent, const std::string& name, const std::string& summary, Command command) {
    CLI::App& added = add_group(parent, name, summary);
    added.preparse_callback([this, command](std::size_t) { arguments_.command = command; });
    return added;
  }

  void add_options(CLI::App& command, const Parameters& parameters, const std::string& heading) {
    for (const Parameter* parameter : parameters) {
      const auto store = [this, parameter](const std::string& text) {
        arguments_.job.options.values[parameter->name] = text;
      };
      command.add_option_function<std::string>("--" + parameter->name, store, describe(*parameter))
          ->type_name("VALUE")
          ->group(heading);
    }
  }

  void add_job_options(CLI::App& command, const Parameters& parameters) {
    add_options(command, parameters, "Job options");
    command.add_option("--" + set_parameter().name)
        ->description(describe(set_parameter()))
        ->each([this](const std::string& setting) { arguments_.job.settings.push_back(setting); })
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
        ->type_name("KEY=VALUE")
        ->group("Job options");
  }

  /// Returns the group and its commands, which all take the job options.
  std::vector<CLI::App*> add_workloads(const std::string& name, const std::string& summary, Command action) {
    std::vector<CLI::App*> commands = {&add_group(app_, name, summary)};
    for (const Workload& workload : workloads()) {
      CLI::App& command = add_command(*commands.front(), workload.name, workload.summary, action);
      command.group("Workloads")->callback([this, &workload] { arguments_.job.workload = workload.name; });
      add_options(command, workload.parameters, "Workload options");
      commands.push_back(&command);
    }
    for (CLI::App* command : commands) {
      add_job_options(*command, job_parameters());
    }
    return commands;
  }

  void add_traces() {
    CLI::App& replay = add_command(app_, "replay", "Predict a recorded trace on a platform", Command::replay);
    replay.add_option("TRACE", arguments_.trace, "Ours, SimGrid's, GOAL or OTF2: a file, or the recorder's folder")
        ->required();
    replay.add_flag("--summary", arguments_.with_summary, "Add the communication matrix and the message sizes");
    add_options(replay, trace_workload().parameters, "Trace options");
    add_job_options(replay, job_parameters());
    for (CLI::App* command : add_workloads("trace", "Write a workload as a trace", Command::trace)) {
      command->add_option("-o,--output", arguments_.output, "The file to write; one that ends in .gz is compressed");
      add_options(*command, {&trace_format_parameter()}, "Options");
    }
    add_command(app_, "kit", "Write the recorder's sources, to take to a cluster", Command::kit)
        .add_option("DIR", arguments_.output, "The folder to write")
        ->required();
  }

  void add_platform() {
    CLI::App& platform = add_group(app_, "platform", "List, describe or export platforms");
    add_command(platform, "list", "List the built-in platforms", Command::list);
    CLI::App& show = add_command(platform, "show", "Describe a platform", Command::show);
    show.add_flag_callback(
        "--toml", [this] { arguments_.command = Command::show_toml; }, "Print a built-in platform's file, to copy");
    show.add_option("--svg", arguments_.drawing, "Also draw a node and the fabric, with link rates")
        ->type_name("FILE.svg");
    CLI::App& route = add_command(platform, "route", "Follow one path, link by link", Command::route);
    route.add_option("FROM", arguments_.from, "A node, or a host as the export names it")->required();
    route.add_option("TO", arguments_.to, "Another")->required();
    CLI::App& exporter =
        add_command(platform, "export", "Write SimGrid XML and a hostfile for smpirun", Command::export_simgrid);
    exporter.add_option("-o,--output", arguments_.output, "FILE.xml; FILE.hosts is written beside it")->required();
    for (CLI::App* command : {&show, &route, &exporter}) {
      add_job_options(*command, placement_parameters());
    }
    for (CLI::App* command : {&show, &exporter}) {
      const auto store = [this](const std::string& name) {
        arguments_.job.options.values[platform_parameter().name] = name;
      };
      command->add_option_function<std::string>("NAME", store, "The same as --platform")->excludes("--platform");
    }
  }

  void add_import() {
    CLI::App& command =
        add_command(app_, "import", "Build a machine from a cluster's tool output", Command::import_files);
    ImportRequest& request = arguments_.import_request;
    command.add_option("FILE", request.files, "Listings, folders of them, or archives of the gather script")
        ->required()
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    command.add_option("-o,--output", request.wishes.output, "The machine file to write")
        ->required()
        ->type_name("FILE.toml");
    command.add_option("--nodes", request.wishes.nodes, "How many nodes there are, if no file says")
        ->type_name("COUNT");
    command.add_option("--set", request.wishes.settings, "A platform value that you know, as nic.bandwidth=200Gb/s")
        ->allow_extra_args(false)
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
        ->type_name("KEY=VALUE");
  }

  static std::vector<std::string> commands_of(const CLI::App& parent) {
    std::vector<std::string> names;
    for (const CLI::App* command : parent.get_subcommands({})) {
      names.push_back(command->get_name());
    }
    return names;
  }

  static std::vector<std::string> options_of(const CLI::App& command) {
    std::vector<std::string> names;
    for (const CLI::Option* option : command.get_options()) {
      if (option->nonpositional()) {
        names.push_back(option->get_name());
      }
    }
    return names;
  }

  [[noreturn]] static void refuse_option(const std::string& option, const CLI::App& command) {
    for (const Workload& workload : workloads()) {
      for (const Parameter* parameter : workload.parameters) {
        if (option == "--" + parameter->name) {
          throw InputError("{} has no option {}; it goes after a workload that takes it, as in 'run {} {}'",
                           command.get_name(), option, workload.name, option);
        }
      }
    }
    throw InputError(unknown_name("option", option, options_of(command)));
  }

  static void refuse_unknown_words(const CLI::App& command) {
    std::vector<std::string> words = command.remaining();
    std::erase(words, "--");
    if (!words.empty()) {
      const std::string& word = words.front();
      if (word.starts_with('-')) {
        refuse_option(word.substr(0, word.find('=')), command);
      }
      if (commands_of(command).empty()) {
        throw InputError("unexpected '{}' after {}; options start with --, and a value with a space needs quotes", word,
                         command.get_name());
      }
      throw InputError(
          unknown_name(command.get_name() == "run" || command.get_name() == "trace" ? "workload" : "command", word,
                       commands_of(command)));
    }
    for (const CLI::App* chosen : command.get_subcommands()) {
      refuse_unknown_words(*chosen);
    }
  }

  CLI::App app_{"Fabricast predicts how long FFT, HPL, HPL-AI and collectives take on a cluster.", "fabricast"};
  Arguments arguments_;
};

} // namespace

Arguments parse_arguments(int argc, const char* const* argv) {
  return CommandLine().parse(argc, argv);
}

} // namespace fabricast::cli
