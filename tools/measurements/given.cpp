#include "tools/measurements/given.hpp"

#include <algorithm>
#include <filesystem>

#include <fnmatch.h>
#include <glob.h>

#include "platforms/description/description.hpp"
#include "platforms/input.hpp"
#include "platforms/options.hpp"
#include "tools/trace_replay.hpp"

namespace fabricast::measuring {
namespace {

using namespace importing;
namespace fs = std::filesystem;

constexpr std::string_view list_mark = "fabricast-logs";
constexpr std::size_t most_rules = 10'000;

const Parameters& all_options() {
  static const Parameters all = [] {
    Parameters found = job_parameters();
    found.insert(found.end(), trace_workload().parameters.begin(), trace_workload().parameters.end());
    for (const Workload& workload : workloads()) {
      found.insert(found.end(), workload.parameters.begin(), workload.parameters.end());
    }
    return found;
  }();
  return all;
}

/// Any two of ranks, nodes and ranks per node give the third, so `below` supplies only what `above` leaves open.
void drop_surplus_sizes(Options& below, const Options& above) {
  const PlatformOptions& all = option();
  const bool has_ranks = above.has(all.ranks) || above.values.contains("grid");
  int stated = int{has_ranks} + int{above.has(all.nodes)} + int{above.has(all.ranks_per_node)};
  if (stated == 0) {
    return;
  }
  for (const Parameter* size : {&all.ranks_per_node, &all.nodes, &all.ranks}) {
    if (stated >= 2 || above.has(*size) || (size == &all.ranks && has_ranks)) {
      below.values.erase(size->name);
    }
    stated += below.has(*size) ? 1 : 0;
  }
}

Given read_words(const Views& words, const std::string& named_in) {
  Given given;
  for (const std::string_view word : words) {
    const std::size_t equals = word.find('=');
    const std::string name(trimmed(word.substr(0, equals), "-"));
    if (same_name(word, "skip")) {
      given.is_skipped = true;
    } else if (equals == std::string_view::npos || equals + 1 == word.size()) {
      throw InputError("cannot read '{}'; write NAME=VALUE, like nodes=2", word);
    } else if (same_name(name, "cluster")) {
      given.cluster = word.substr(equals + 1);
    } else {
      check_name(name, {"workload", "cluster"});
      assign(given.job, name, std::string(word.substr(equals + 1)), named_in);
    }
  }
  Options of_any_job = given.job.options; // a workload's own are checked once it is known
  std::erase_if(of_any_job.values, [](const auto& entry) {
    return std::ranges::count(job_parameters(), entry.first, &Parameter::name) == 0;
  });
  check_options(of_any_job, job_parameters());
  return given;
}

std::vector<std::string> matching_paths(const std::string& pattern) {
  if (std::error_code error; fs::exists(pattern, error)) {
    return {pattern};
  }
  glob_t found{};
  glob(pattern.c_str(), 0, nullptr, &found);
  std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return paths;
}

Views words_of(std::string_view line) {
  return split(line.substr(0, line.find('#')));
}

} // namespace

Job overlaid(Job below, const Job& above) {
  drop_surplus_sizes(below.options, above.options);
  if (same_name(above.options.text(option().device).value_or(""), "cpu")) {
    below.options.values.erase(option().gpus.name);
  }
  for (const auto& [name, value] : above.options.values) {
    below.options.values[name] = value;
  }
  below.settings.insert(below.settings.end(), above.settings.begin(), above.settings.end());
  below.workload = above.workload.empty() ? below.workload : above.workload;
  return below;
}

Given overlaid(const Given& below, const Given& above) {
  return {overlaid(below.job, above.job), above.cluster.empty() ? below.cluster : above.cluster,
          below.is_skipped || above.is_skipped};
}

Job narrowed(Job job, const Workload& workload) {
  std::erase_if(job.options.values, [&](const auto& entry) {
    const auto is_it = [&](const Parameter* parameter) { return parameter->name == entry.first; };
    return std::ranges::none_of(job_parameters(), is_it) && std::ranges::none_of(workload.parameters, is_it);
  });
  return job;
}

const Parameter* find_option(std::string_view name) {
  const auto found =
      std::ranges::find_if(all_options(), [&](const Parameter* parameter) { return same_name(parameter->name, name); });
  return found != all_options().end() ? *found : nullptr;
}

void check_name(const std::string& name, std::vector<std::string> others) {
  // A key is checked with its value, since a class or a part may stand in it.
  if (find_option(name) == nullptr && !contains(name, ".")) {
    std::ranges::copy(names_of(all_options()), std::back_inserter(others));
    find_name("option", name, others);
  }
}

void assign(Job& job, const std::string& name, const std::string& value, const std::string& named_in) {
  if (same_name(name, "workload")) {
    job.workload = find_workload(value).name;
  } else if (const Parameter* parameter = find_option(name)) {
    const bool is_path = parameter == &option().hostfile ||
                         (parameter == &option().platform && value.find_first_of("./") != std::string::npos);
    job.options.values[parameter->name] = is_path ? beside(named_in, value) : value;
  } else {
    parse_setting(job.settings.emplace_back(name + "=" + value));
  }
}

std::string beside(const std::string& named_in, const std::string& path) {
  return fs::path(named_in).parent_path() / path;
}

Operand::Operand(const std::string& text) {
  for (std::size_t end = text.size(); end != std::string::npos && end > 0; end = text.rfind(':', end - 1)) {
    if (paths = matching_paths(text.substr(0, end)); !paths.empty()) {
      given = located(text, [&] { return read_words(split(std::string_view(text).substr(end), ":"), ""); });
      return;
    }
  }
  paths = {contains(text, "=") ? text.substr(0, text.rfind(':', text.find('=')))
                               : text}; // reading it will say what is wrong
}

bool LogLists::is_list(const Document& document) {
  for (const std::string_view line : document.lines()) {
    if (const Views words = words_of(line); !words.empty()) {
      return same_name(words.front(), list_mark);
    }
  }
  return false;
}

void LogLists::read(const Document& document) {
  for (std::size_t line = 0; line < document.lines().size(); ++line) {
    const Views words = words_of(document.lines()[line]);
    located(document.place(line), [&] {
      if (words.empty()) {
        return;
      }
      if (!same_name(words.front(), list_mark)) {
        rules_.emplace_back(words.front(), read_words({words.begin() + 1, words.end()}, document.name()));
      } else if (words.size() != 2 || words[1] != "1") {
        throw InputError("this release reads lists that start with '{} 1'", list_mark);
      }
      if (rules_.size() > most_rules) {
        throw InputError("lists of logs may hold at most {} lines", most_rules);
      }
    });
  }
}

Given LogLists::apply(const std::string& path, Given given) const {
  for (const auto& [pattern, more] : rules_) {
    const bool names_folder = contains(pattern, "/");
    const std::string name = names_folder ? fs::absolute(path).lexically_normal() : fs::path(path).filename();
    if (fnmatch((names_folder ? "*/" + pattern : pattern).c_str(), name.c_str(), 0) == 0) {
      given = overlaid(given, more);
    }
  }
  return given;
}

} // namespace fabricast::measuring
