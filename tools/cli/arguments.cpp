#include "tools/cli/arguments.hpp"

#include <algorithm>
#include <filesystem>

#include <CLI/CLI.hpp>

#include "sim/errors.hpp"
#include "tools/format/json.hpp"
#include "tools/format/text.hpp"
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

Answer fixed_answer(const std::string& field, const std::string& value, const std::string& text) {
  return [=](const Request& request) { return request.format == Format::json ? as_json(field, value) : text; };
}

/// Gives the commands to CLI11, and fills the request as it meets them.
class CommandLine {
public:
  CommandLine() {
    app_.ignore_case()->allow_extras()->require_subcommand(0, 1)->footer(examples);
    app_.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
    app_.get_formatter()->column_width(help_indent);
    app_.add_flag_callback(
        "--version",
        [this] { answer_ = fixed_answer("version", FABRICAST_VERSION, "fabricast " FABRICAST_VERSION "\n"); },
        "Print the version");
    add_json_flag(app_);
    for (const Command& command : commands_) {
      add_command(app_, command);
    }
  }

  Invocation parse(int argc, const char* const* argv) {
    request_.words.assign(argv + 1, argv + argc);
    std::vector<std::string> last_first(request_.words.rbegin(), request_.words.rend()); // as CLI11 takes them
    if (!last_first.empty() && last_first.back() == "help") {
      last_first.pop_back();
      last_first.insert(last_first.begin(), "--help");
    }
    try {
      app_.parse(last_first);
    } catch (const CLI::CallForHelp&) {
      refuse_unknown_words(app_);
      return help();
    } catch (const CLI::ParseError& error) {
      refuse_unknown_words(app_);
      throw InputError("{}; see --help", error.what());
    }
    refuse_unknown_words(app_);
    if (answer_) {
      return {answer_, request_};
    }
    if (const std::vector<CLI::App*> chosen = app_.get_subcommands(); !chosen.empty()) {
      throw InputError("{} needs one of: {}", chosen[0]->get_name(), CLI::detail::join(commands_of(*chosen[0]), ", "));
    }
    return help();
  }

private:
  Invocation help() const { return {fixed_answer("help", app_.help(), app_.help()), request_}; }

  void add_json_flag(CLI::App& app) {
    app.add_flag_callback(
        "--json", [this] { request_.format = Format::json; }, "Print one JSON document instead of text");
  }

  /// Only the command that was typed gets its options: declaring all would take longer than a small run.
  void add_command(CLI::App& parent, const Command& command) {
    CLI::App& app = *parent.add_subcommand(command.name, command.summary)->footer("");
    app.preparse_callback([this, &app, &command](std::size_t) {
      answer_ = command.workloads == Command::Workloads::required ? nullptr : command.answer;
      add_arguments(app, command, command.workloads == Command::Workloads::none);
      add_options(app, command);
      for (const Command& inner : command.commands) {
        add_command(app, inner);
      }
      if (command.workloads != Command::Workloads::none) {
        for (const Workload& workload : workloads()) {
          add_workload(app, command, workload);
        }
      }
    });
  }

  void add_workload(CLI::App& parent, const Command& command, const Workload& workload) {
    CLI::App& app = *parent.add_subcommand(workload.name, workload.summary)->group("Workloads");
    app.preparse_callback([this, &app, &command, &workload](std::size_t) {
      answer_ = command.answer;
      request_.job.workload = workload.name;
      Command without_operands = command;
      std::erase_if(without_operands.arguments, [](const Argument& argument) { return argument.is_operand(); });
      add_arguments(app, without_operands, false);
      add_parameters(app, workload.parameters, "Workload options");
      add_options(app, command);
    });
  }

  /// CLI11 cannot require what may stand on either side of a workload's name.
  void add_arguments(CLI::App& app, const Command& command, bool can_require) {
    add_json_flag(app);
    for (const Argument& argument : command.arguments) {
      const std::string name(argument.name);
      const std::string help = help_lines(std::string(argument.help));
      if (argument.takes == Argument::Takes::nothing) {
        app.add_flag_callback(
            name, [this, key = argument.name] { request_.given[key] = {""}; }, help);
        continue;
      }
      const auto store = [this, key = argument.name](const std::string& text) { request_.given[key].push_back(text); };
      CLI::Option& option = *app.add_option(name)->description(help)->each(store);
      option.required(argument.required && can_require)
          ->type_name(argument.is_operand() ? "" : std::string(argument.placeholder));
      if (argument.takes == Argument::Takes::many) {
        option.multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
        if (option.get_positional()) {
          option.expected(1, -1)->allow_extra_args();
        }
      }
    }
  }

  void add_options(CLI::App& app, const Command& command) {
    add_parameters(app, command.own_options, "Options");
    if (command.job_options.empty()) {
      return;
    }
    add_parameters(app, command.job_options, "Job options");
    app.add_option("--" + set_parameter().name)
        ->description(help_lines(describe(set_parameter())))
        ->each([this](const std::string& setting) { request_.job.settings.push_back(setting); })
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
        ->type_name("KEY=VALUE")
        ->group("Job options");
  }

  void add_parameters(CLI::App& app, const Parameters& parameters, const std::string& heading) {
    for (const Parameter* parameter : parameters) {
      const auto store = [this, parameter](const std::string& text) {
        request_.job.options.values[parameter->name] = text;
      };
      app.add_option_function<std::string>("--" + parameter->name, store, help_lines(describe(*parameter)))
          ->type_name("VALUE")
          ->group(heading);
    }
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

  /// The commands that have an argument of this name.
  std::vector<std::string> owners_of(const std::string& option) const {
    std::vector<std::string> owners;
    for (const Command& command : commands_) {
      for (const Argument& argument : command.arguments) {
        if (std::ranges::count(CLI::detail::split(std::string(argument.name), ','), option) > 0) {
          owners.push_back(command.name);
        }
      }
    }
    return owners;
  }

  [[noreturn]] void refuse_option(const std::string& option, const CLI::App& command) const {
    const std::string lacks = fmt::format("{} has no option {}", command.get_name(), option);
    if (option.starts_with("--") && option.find('.') != std::string::npos) {
      throw InputError("{}; a platform value goes after --set, as in --set {}=VALUE", lacks, option.substr(2));
    }
    for (const Workload& workload : workloads()) {
      if (std::ranges::count(workload.parameters, option.substr(std::min<std::size_t>(2, option.size())),
                             &Parameter::name) > 0) {
        const std::string& typed = request_.job.workload;
        const std::vector<std::string> own =
            typed.empty() ? std::vector<std::string>() : names_of(find_workload(typed).parameters);
        throw InputError("{}; it goes after a workload that takes it, as in 'run {} {}'{}", lacks, workload.name,
                         option, own.empty() ? "" : ". Its own are --" + CLI::detail::join(own, ", --"));
      }
    }
    if (const std::vector<std::string> owners = owners_of(option); !owners.empty()) {
      throw InputError("{}; it belongs to {}", lacks, listed(owners, owners.size()));
    }
    throw InputError(unknown_name("option", option, options_of(command)));
  }

  void refuse_unknown_words(const CLI::App& command) const {
    std::vector<std::string> words = command.remaining();
    std::erase(words, "--");
    if (!words.empty()) {
      const std::string& word = words.front();
      if (word.starts_with('-')) {
        refuse_option(word.substr(0, word.find('=')), command);
      }
      if (commands_of(command).empty() && word.find('=') != std::string::npos) {
        throw InputError("unexpected '{}' after {}; each KEY=VALUE needs a --set or --vary of its own", word,
                         command.get_name());
      }
      if (commands_of(command).empty()) {
        throw InputError("unexpected '{}' after {}; options start with --, and a value with a space needs quotes", word,
                         command.get_name());
      }
      const bool takes_workload = command.get_subcommands({}).front()->get_group() == "Workloads";
      if (std::error_code ignored; takes_workload && std::filesystem::is_regular_file(word, ignored)) {
        throw InputError(
            "'{}' is a file, not a workload; `replay` takes a trace, `sweep` a study, and --input an HPL.dat", word);
      }
      throw InputError(unknown_name(takes_workload ? "workload" : "command", word, commands_of(command)));
    }
    for (const CLI::App* chosen : command.get_subcommands()) {
      refuse_unknown_words(*chosen);
    }
  }

  CLI::App app_{"Fabricast predicts how long FFT, HPL, HPL-AI and collectives take on a cluster.", "fabricast"};
  const std::vector<Command> commands_ = commands();
  Answer answer_;
  Request request_;
};

} // namespace

Invocation parse_arguments(int argc, const char* const* argv) {
  return CommandLine().parse(argc, argv);
}

} // namespace fabricast::cli
