#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include "platforms/input.hpp"
#include "platforms/platform.hpp"
#include "platforms/toml_file.hpp"
#include "tools/study/study.hpp"

namespace fabricast::study {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t format_version = 1;
constexpr int deepest_cases = 8;

/// The values under a table, by their dotted names.
void flatten(const toml::node& node, const std::string& name, std::vector<Member>& found) {
  for (const auto& [word, member] : members_of(node, name)) {
    const std::string dotted = name.empty() ? word : fmt::format("{}.{}", name, word);
    if (member->is_table()) {
      flatten(*member, dotted, found);
    } else {
      found.emplace_back(dotted, member);
    }
  }
}

/// In the order of the file, even where `nic.count` and `nic.bandwidth` stand apart.
std::vector<Member> values_under(const toml::node& node, std::string_view heading) {
  members_of(node, heading);
  std::vector<Member> found;
  flatten(node, "", found);
  std::ranges::stable_sort(found, {}, [](const Member& member) { return member.second->source().begin.line; });
  return found;
}

/// The one of `words` that a key spells.
std::string word_among(const Member& member, const std::vector<std::string>& words) {
  return words[located(place_of(*member.second), [&] { return find_name("key", member.first, words); })];
}

/// A table's member, in any letter case; null if there is none.
const toml::node* find_member(const toml::node& table, std::string_view name) {
  for (const auto& [word, member] : members_of(table, name)) {
    if (same_name(word, name)) {
      return member;
    }
  }
  return nullptr;
}

/// As it would be typed on the command line: true is "yes", and [0, 1] is "0,1".
std::string typed_value(const toml::node& node, std::string_view name) {
  if (node.is_boolean()) {
    return node.value_or(false) ? "yes" : "no";
  }
  return fmt::to_string(fmt::join(texts_of(node, name), ","));
}

double amount_of(const toml::node& node, std::string_view name) {
  static const Parameter amount{"amount", "", "", Dimension::number, 0, std::numeric_limits<double>::max()};
  const std::string text = text_of(node, name);
  try {
    return amount.parse_number(text);
  } catch (const InputError&) {
    throw InputError("{}: {} takes a plain number, zero or more, with no unit or commas", place_of(node), name);
  }
}

class StudyReader {
public:
  Study study;

  explicit StudyReader(fs::path folder) : folder_(std::move(folder)) {}

  void read(const toml::node& root) {
    for (const Member& member : members_of(root, "study")) {
      const toml::node& node = *member.second;
      const std::string word = word_among(member, {"format", "title", "description", "scaling", "job", "vary", "cases",
                                                   "mix", "search", "prices", "power"});
      if (word == "title" || word == "description") {
        (word == "title" ? study.title : study.description) = text_of(node, word);
      } else if (word == "scaling") {
        read_option(study_option().scaling, node);
      } else if (word == "job") {
        study.job = read_step("", node, {}).inputs;
      } else if (word == "vary") {
        std::ranges::move(read_axes(node), std::back_inserter(study.axes));
      } else if (word == "cases") {
        study.axes.insert(study.axes.begin(), {std::string(case_axis), read_steps(node, word, {"vary"})});
      } else if (word == "mix") {
        study.mix = read_steps(node, word, {"weight"});
        study.searches = true;
      } else if (word == "search") {
        read_search(node);
      } else if (word != "format") {
        read_tariff(node, word);
      }
    }
  }

private:
  fs::path folder_;
  int depth_ = 0;

  /// A file that the study names is looked for beside it.
  std::string beside_study(const std::string& name, const std::string& value) const {
    const auto is_it = [&](const std::string& machine) { return same_name(machine, value); };
    const bool names_file = name == "trace" || name == "hostfile" || name == "input" ||
                            (name == "platform" && std::ranges::none_of(catalog_names(), is_it));
    std::error_code ignored;
    return names_file && !value.empty() && fs::exists(folder_ / value, ignored) ? (folder_ / value).string() : value;
  }

  Input read_input(const std::string& typed, const toml::node& node) const {
    if (node.is_array() && !same_name(typed, "gpus")) {
      throw InputError("{}: {} takes one value here; a list of values belongs under vary", place_of(node), typed);
    }
    const std::string value = typed_value(node, typed);
    return located(place_of(node) + ": " + typed, [&] {
      const std::string name = input_name(typed);
      check_input({name, value});
      return Input{name, beside_study(name, value)};
    });
  }

  /// `extras` are the keys, besides inputs, that this kind of table may hold.
  Step read_step(const std::string& label, const toml::node& node, const std::vector<std::string>& extras) {
    Step step{label};
    const auto is_extra = [&](const std::string& word) {
      return std::ranges::any_of(extras, [&](const std::string& extra) { return same_name(extra, word); });
    };
    for (const auto& [name, value] : values_under(node, label.empty() ? "job" : label)) {
      if (!is_extra(name.substr(0, name.find('.')))) {
        assign(step.inputs, read_input(name, *value));
      }
    }
    if (const toml::node* vary = find_member(node, "vary")) {
      step.axes = read_axes(*vary);
    }
    if (const toml::node* weight = find_member(node, "weight")) {
      step.weight = amount_of(*weight, "weight");
    }
    return step;
  }

  std::vector<Step> read_steps(const toml::node& node, const std::string& heading,
                               const std::vector<std::string>& extras) {
    std::vector<Step> steps;
    for (const auto& [name, member] : members_of(node, heading)) {
      if (!member->is_table() || name.empty()) {
        throw InputError("{}: give each a name and a table of its own, like [{}.first]", place_of(*member), heading);
      }
      steps.push_back(read_step(name, *member, extras));
    }
    if (steps.empty()) {
      throw InputError("{}: [{}] is empty; add one like [{}.first], or remove it", place_of(node), heading, heading);
    }
    return steps;
  }

  Axis read_named_cases(const std::string& name, const toml::array& tables) {
    Axis axis{name};
    for (const toml::node& item : tables) {
      const toml::node* label = find_member(item, "name");
      if (label == nullptr) {
        throw InputError("{}: each case of {} needs a name", place_of(item), name);
      }
      axis.steps.push_back(read_step(text_of(*label, "name"), item, {"name", "vary"}));
    }
    return axis;
  }

  Axis read_values(const std::string& typed, const toml::node& node) const {
    std::vector<std::string> texts;
    if (node.is_array()) {
      for (const toml::node& item : *node.as_array()) {
        texts.push_back(typed_value(item, typed));
      }
    } else {
      texts = {typed_value(node, typed)};
    }
    return located(place_of(node) + ": " + typed, [&] {
      const std::string name = input_name(typed);
      std::vector<std::string> values;
      for (const std::string& text : texts) {
        std::ranges::move(node.is_array() ? expand_range(name, text) : expand_list(name, text),
                          std::back_inserter(values));
        if (values.size() > most_points) {
          throw InputError("that is more than {} values", most_points);
        }
      }
      Axis axis = axis_over(name, values);
      for (Step& step : axis.steps) {
        step.inputs.front().value = beside_study(name, step.label);
      }
      return axis;
    });
  }

  std::vector<Axis> read_axes(const toml::node& node) {
    if (++depth_ > deepest_cases) {
      throw InputError("{}: cases may be nested at most {} deep", place_of(node), deepest_cases);
    }
    std::vector<Axis> axes;
    for (const auto& [name, member] : values_under(node, "vary")) {
      axes.push_back(member->is_array_of_tables() ? read_named_cases(name, *member->as_array())
                                                  : read_values(name, *member));
    }
    --depth_;
    return axes;
  }

  void read_option(const Parameter& parameter, const toml::node& node) {
    const std::string text = text_of(node, parameter.name);
    located(place_of(node) + ": " + parameter.name, [&] { parameter.check(text); });
    study.options.values[parameter.name] = text;
  }

  void read_search(const toml::node& node) {
    study.searches = true;
    std::vector<std::string> words = names_of(study_parameters());
    words.emplace_back("ranges");
    for (const Member& member : members_of(node, "search")) {
      const std::string word = word_among(member, words);
      if (word != "ranges") {
        read_option(**std::ranges::find(study_parameters(), word, &Parameter::name), *member.second);
        continue;
      }
      for (const auto& [key, values] : values_under(*member.second, word)) {
        const Axis axis = read_values(key, *values);
        if (!is_setting(axis.name)) {
          throw InputError("{}: {} is an option; ranges are for platform values", place_of(*values), key);
        }
        std::ranges::transform(axis.steps, std::back_inserter(study.ranges[axis.name]), &Step::label);
      }
    }
  }

  void read_tariff(const toml::node& node, const std::string& heading) {
    study.searches = true;
    std::vector<std::string> words = {"node", "gpu", "nic", "switch", "port", "cable"};
    if (heading == "prices") {
      words.insert(words.end(), {"currency", "example"});
    }
    Tariff& tariff = heading == "prices" ? study.prices : study.power_w;
    for (const Member& member : members_of(node, heading)) {
      const toml::node& value = *member.second;
      const std::string word = word_among(member, words);
      if (word == "currency") {
        study.currency = text_of(value, word);
      } else if (word == "example") {
        const std::string said = typed_value(value, word);
        study.has_example_prices = !same_name(said, "no") && !same_name(said, "false");
      } else if (!value.is_table()) {
        tariff.rates[word] = {{"", amount_of(value, word)}};
      } else {
        for (const auto& [applies_to, amount] : members_of(value, word)) {
          tariff.rates[word].push_back({same_name(applies_to, "default") ? "" : applies_to, amount_of(*amount, word)});
        }
      }
    }
  }
};

} // namespace

Study parse_study(std::string_view toml, const std::string& path, std::string_view table) {
  const toml::table file = parse_toml(toml, path, format_version);
  const toml::node* root = table.empty() ? &file : file.at_path(table).node();
  if (root == nullptr) {
    throw InputError("{}: there is no [{}]", path, table);
  }
  if (table.empty() && (file.contains("classes") || file.contains("extends"))) {
    throw InputError("{}: this is a machine, not a study; give it as --platform, after a workload", path);
  }
  StudyReader reader(fs::path(path).parent_path());
  reader.read(*root);
  return std::move(reader.study);
}

} // namespace fabricast::study
