#include <algorithm>

#include <boost/algorithm/string/predicate.hpp>

#include "platforms/description/description.hpp"
#include "sim/errors.hpp"
#include "tools/cli/command.hpp"
#include "tools/format/json.hpp"

namespace fabricast::cli {
namespace {

using Words = std::vector<std::string>;

constexpr Argument typed_words{"WORD", "After --, the words so far; the last is the one to complete", "WORD",
                               Argument::Takes::many};

/// How far the words before the last have led.
struct Place {
  Command command{.commands = commands()};
  const Workload* workload = nullptr;
  Job platform; // as --platform names it

  explicit Place(const Words& before) {
    for (std::size_t index = 0; index < before.size(); ++index) {
      const auto is_named = [&](const auto& thing) { return same_name(thing.name, before[index]); };
      if (const auto inner = std::ranges::find_if(command.commands, is_named); inner != command.commands.end()) {
        command = Command(*inner);
      } else if (const auto named = std::ranges::find_if(workloads(), is_named);
                 awaits_workload() && named != workloads().end()) {
        workload = &*named;
      } else if (index > 0 && before[index - 1] == "--" + platform_parameter().name) {
        platform.options.values[platform_parameter().name] = before[index];
      }
    }
  }

  bool awaits_workload() const { return command.workloads != Command::Workloads::none && workload == nullptr; }

  Parameters parameters() const {
    Parameters all = workload != nullptr ? workload->parameters : Parameters();
    all.insert(all.end(), command.own_options.begin(), command.own_options.end());
    all.insert(all.end(), command.job_options.begin(), command.job_options.end());
    return all;
  }
};

std::string_view long_name(const Argument& argument) {
  return argument.name.substr(argument.name.rfind(',') + 1);
}

bool awaits_value(const std::string& word, const Place& place) {
  const auto is_that_flag = [&](const Argument& argument) {
    return argument.takes == Argument::Takes::nothing && long_name(argument) == word;
  };
  return word.starts_with('-') && word != "--json" && std::ranges::none_of(place.command.arguments, is_that_flag);
}

Words operands_at(const Place& place) {
  Words names = place.awaits_workload() ? names_in(workloads()) : names_in(place.command.commands);
  for (const Argument& argument : place.command.arguments) {
    if (argument.names != nullptr && place.workload == nullptr) {
      std::ranges::move(argument.names(), std::back_inserter(names));
    }
  }
  return names;
}

Words options_at(const Place& place) {
  Words options = {"--help", "--json"};
  for (const Argument& argument : place.command.arguments) {
    if (!argument.is_operand()) {
      options.emplace_back(long_name(argument));
    }
  }
  for (const std::string& name : names_of(place.parameters())) {
    options.push_back("--" + name);
  }
  if (!place.command.job_options.empty()) {
    options.push_back("--" + set_parameter().name);
  }
  return options;
}

Words values_of(const std::string& option, const Place& place) {
  Words values;
  if (option == set_parameter().name || option == "vary") {
    values = names_of(option == "vary" ? place.parameters() : Parameters());
    std::ranges::copy(names_of(machine_parameters()), std::back_inserter(values));
    std::ranges::for_each(values, [](std::string& key) { key += '='; });
  } else if (option == platform_parameter().name) {
    values = catalog_names();
  } else if (option == "class") {
    values = class_names(place.platform);
  } else {
    const Parameters all = place.parameters();
    const auto found = std::ranges::find(all, option, &Parameter::name);
    values = found != all.end() ? (*found)->choices : Words();
  }
  return values;
}

Words candidates(Words words) {
  const std::string start = words.empty() ? "" : words.back();
  words.resize(std::max<std::size_t>(words.size(), 1) - 1);
  const Place place(words);
  Words found;
  if (start.starts_with('-')) {
    found = options_at(place);
  } else if (!words.empty() && awaits_value(words.back(), place)) {
    found = values_of(words.back().substr(std::min<std::size_t>(2, words.back().size())), place);
  } else {
    found = operands_at(place);
  }
  std::erase_if(found, [&](const std::string& word) { return !boost::istarts_with(word, start); });
  return found;
}

std::string answer(const Request& request) {
  std::string lines;
  for (const std::string& word : candidates(request.list(typed_words))) {
    lines += word + "\n";
  }
  return request.format == Format::json ? as_json("completions", lines) : lines;
}

} // namespace

Command complete_command() {
  return {.name = "complete",
          .summary = "List what may follow on a command line, for a shell's completion",
          .arguments = {typed_words},
          .answer = answer};
}

} // namespace fabricast::cli
