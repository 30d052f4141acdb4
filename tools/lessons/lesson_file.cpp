#include <algorithm>
#include <filesystem>

#include "platforms/input.hpp"
#include "platforms/toml_file.hpp"
#include "tools/lessons/figures.hpp"
#include "tools/lessons/lesson.hpp"

namespace fabricast::lessons {
namespace {

constexpr std::int64_t format_version = 1;
constexpr std::size_t longest_text = 20'000;
constexpr std::size_t most_items = 26; // as choices have letters

/// A table whose keys are known, in any letter case.
class Fields {
public:
  Fields(const toml::node& node, const std::string& what, const std::vector<std::string>& keys)
      : place_(place_of(node)) {
    for (const Member& member : members_of(node, what)) {
      const std::string place = place_of(*member.second);
      const std::string& key = keys[located(place, [&] { return find_name("key of " + what, member.first, keys); })];
      if (!members_.emplace(key, member).second) {
        throw InputError("{}: {} is given twice; remove one", place, key);
      }
    }
  }

  bool has(const std::string& key) const { return members_.contains(key); }

  const Member& member(const std::string& key) const {
    if (!has(key)) {
      throw InputError("{}: the table from here on has no '{}'; add one. `fabricast lesson 1 --toml` prints an example",
                       place_, key);
    }
    return members_.at(key);
  }

  const toml::node& operator[](const std::string& key) const { return *member(key).second; }

private:
  std::string place_;
  std::map<std::string, Member> members_;
};

class LessonReader {
public:
  LessonReader(std::string_view toml, std::string path) : toml_(toml), path_(std::move(path)) {}

  Lesson read() const {
    const toml::table file = parse_toml(toml_, path_, format_version);
    if (file.contains("job") || file.contains("classes")) {
      throw InputError("{}: this is a study or a machine, not a lesson. `fabricast lesson 1 --toml` prints a lesson",
                       path_);
    }
    const Fields fields(file, "lesson", {"format", "title", "summary", "takeaway", "parts", "exercises"});
    Lesson lesson{.name = std::filesystem::path(path_).filename(),
                  .title = source(fields, "title").text,
                  .summary = source(fields, "summary").text};
    if (fields.has("takeaway")) {
      lesson.takeaway = source(fields, "takeaway");
    }
    for (const auto& [table, node] : items(fields, "parts", 1)) {
      lesson.parts.push_back(read_part(*node, table));
    }
    for (const auto& [table, node] : items(fields, "exercises", 0)) {
      const Fields exercise(*node, "exercises", {"task", "answer", "study", "values", "claims"});
      lesson.exercises.push_back(
          {source(exercise, "task"), source(exercise, "answer"), read_experiment(exercise, table)});
    }
    return lesson;
  }

private:
  std::string_view toml_;
  std::string path_;

  Source source(const toml::node& node, std::string_view key) const {
    std::string text = text_of(node, key);
    if (text.find_first_not_of(" \t\r\n") == std::string::npos || text.size() > longest_text) {
      throw InputError("{}: {} takes a text that is not empty, of at most {} bytes", place_of(node), key, longest_text);
    }
    return {std::move(text), path_, node.source().end.line};
  }

  Source source(const Fields& fields, const std::string& key) const { return source(fields[key], key); }

  /// The tables of an array, each under its path.
  static std::vector<Member> items(const Fields& fields, const std::string& key, std::size_t least) {
    std::vector<Member> found;
    if (least == 0 && !fields.has(key)) {
      return found;
    }
    const auto& [typed, node] = fields.member(key);
    if (!node->is_array_of_tables() || node->as_array()->size() < least || node->as_array()->size() > most_items) {
      throw InputError("{}: {} takes a list of {} to {} tables; head each with two brackets, like [[parts]]",
                       place_of(*node), key, least, most_items);
    }
    for (const toml::node& item : *node->as_array()) {
      found.emplace_back(fmt::format("{}[{}]", typed, found.size()), &item);
    }
    return found;
  }

  std::vector<Named> named(const Fields& fields, const std::string& key) const {
    std::vector<Named> found;
    for (const auto& [name, node] : fields.has(key) ? members_of(fields[key], key) : std::vector<Member>()) {
      if (node->is_table()) {
        throw InputError("{}: a name with a dot in it goes in quotes, like \"nic.bandwidth\"", place_of(*node));
      }
      found.push_back({name, source(*node, name)});
    }
    return found;
  }

  Experiment read_experiment(const Fields& fields, const std::string& table) const {
    const auto& [typed, node] = fields.member("study");
    Experiment experiment{study::parse_study(toml_, path_, table + "." + typed), place_of(*node),
                          named(fields, "values"), named(fields, "claims")};
    if (experiment.study.searches) {
      throw InputError("{}: a lesson's study cannot be a search; remove its search, prices and power", place_of(*node));
    }
    return experiment;
  }

  Measure read_measure(const toml::node& node) const {
    const Fields fields(node, "measures", {"title", "unit", "value", "by-hand"});
    const Source unit = source(fields, "unit");
    const std::vector<std::string> units = unit_names();
    return {source(fields, "title").text,
            units[located(unit.place(), [&] { return find_name("unit", unit.text, units); })], source(fields, "value"),
            fields.has("by-hand") ? std::optional(source(fields, "by-hand")) : std::nullopt};
  }

  Part read_part(const toml::node& node, const std::string& table) const {
    const Fields fields(node, "parts",
                        {"title", "setting", "question", "choices", "answer", "explanation", "study", "values",
                         "claims", "columns", "measures"});
    Part part{source(fields, "title"), source(fields, "setting"), source(fields, "question"), source(fields, "answer"),
              source(fields, "explanation")};
    for (const Member& item : items(fields, "choices", 2)) {
      const Fields choice(*item.second, "choices", {"text", "if"});
      part.choices.push_back({source(choice, "text"), source(choice, "if")});
    }
    part.experiment = read_experiment(fields, table);
    part.columns = named(fields, "columns");
    for (const Member& item : items(fields, "measures", 0)) {
      part.measures.push_back(read_measure(*item.second));
    }
    if (part.measures.empty()) {
      part.measures.push_back({"Time", "time", {"run.time_s", path_, part.title.last_line}});
    }
    return part;
  }
};

} // namespace

std::string Source::place(std::string_view part) const {
  const std::size_t found = text.find(part);
  const std::string_view rest = std::string_view(text).substr(found == std::string::npos ? 0 : found);
  // An escaped line break is none in the file, and can make the count too high.
  const std::size_t below = std::min<std::size_t>(std::ranges::count(rest, '\n'), last_line - 1);
  return fmt::format("{}:{}", path, last_line - below);
}

Lesson parse_lesson(std::string_view toml, const std::string& path) {
  return LessonReader(toml, path).read();
}

} // namespace fabricast::lessons
