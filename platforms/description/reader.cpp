#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include "platforms/description/catalog.hpp"
#include "platforms/description/description.hpp"
#include "platforms/description/fit_record.hpp"
#include "platforms/input.hpp"
#include "platforms/toml_file.hpp"

namespace fabricast {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t format_version = 1;
constexpr std::size_t longest_chain = 8;
constexpr std::size_t most_file_bytes = 16'000'000;

/// Gives the keys that are `words` in another letter case their usual spelling.
void respell(toml::table& table, const std::vector<std::string>& words) {
  for (const auto& [typed, member] : members_of(table, "file")) {
    const auto word = std::ranges::find_if(words, [&, &typed = typed](auto& each) { return same_name(each, typed); });
    if (word == words.end() || *word == typed) {
      continue;
    }
    if (table.contains(*word)) {
      throw InputError("{}: '{}' is also written '{}'; keep to one spelling", place_of(*member), *word, typed);
    }
    table.at(typed).visit([&](auto& node) { table.insert(*word, std::move(node)); });
    table.erase(typed);
  }
}

/// Those that may stand at the top of a file, besides `format` and the sections of the keys.
const std::vector<std::string>& structure_words() {
  static const std::vector<std::string> words = {"name", "description", "extends",    "cpus",       "gpus",
                                                 "nics", "classes",     "partitions", "calibration"};
  return words;
}

/// Gathers the values under `node`. An origin stated in a table holds for all below it that state none.
void gather(const toml::node& node, const std::string& name, Value stated, std::vector<Assignment>& found) {
  const toml::table* table = node.as_table();
  if (table == nullptr) {
    stated.place = place_of(node);
    const Key* key = located(stated.place, [&] { return &find_key(name); });
    stated.text = node.is_boolean() ? (node.value_or(false) ? "yes" : "no")
                  : key->is_list    ? fmt::to_string(fmt::join(texts_of(node, name), "\n"))
                                    : text_of(node, name);
    stated.number = located(stated.place + ": " + name, [&] { return key->parse(stated.text).number; });
    found.push_back({key, std::move(stated)});
    return;
  }
  const std::vector<std::string>& words = origin_words();
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (const toml::node* source = table->get(words[i])) {
      stated.origin = static_cast<Origin>(i);
      stated.source = text_of(*source, words[i]);
    }
  }
  const std::size_t found_before = found.size();
  for (const auto& [word, member] : members_of(node, name)) {
    if (std::ranges::count(words, word) > 0) {
      continue;
    }
    if (word != "value" && table->contains("value")) {
      throw InputError("{}: {}: {}", place_of(*member), name, unknown_name("origin", word, words));
    }
    gather(*member, word == "value" ? name : name.empty() ? word : fmt::format("{}.{}", name, word), stated, found);
  }
  if (table->is_inline() && found.size() == found_before) {
    throw InputError("{}: {} has no value; write it like {{ value = 2, assumed = \"why\" }}", place_of(node), name);
  }
}

/// Opens the part or class `name` for change: the one that exists, or a new one. Consumes `like` and `notes`.
Entry& open_entry(std::vector<Entry>& entries, const std::string& name, toml::table& table, const Values& start) {
  respell(table, {"like", "notes"});
  std::optional<Values> model;
  if (const toml::node* like = table.get("like")) {
    const std::string other = text_of(*like, "like");
    model =
        entries[located(place_of(*like), [&] { return find_name("earlier entry", other, names_in(entries)); })].values;
  }
  auto entry = std::ranges::find_if(entries, [&](const Entry& each) { return same_name(each.name, name); });
  if (entry == entries.end()) {
    entry = entries.insert(entry, {name, place_of(table), start});
  }
  if (model) {
    entry->values = *model;
  }
  if (const toml::node* notes = table.get("notes")) {
    entry->notes = texts_of(*notes, "notes");
  }
  table.erase("like");
  table.erase("notes");
  return *entry;
}

const toml::node& required(const toml::node& table, std::string_view name) {
  const toml::node* member = table.is_table() ? table.as_table()->get(name) : nullptr;
  if (member == nullptr) {
    throw InputError("{}: [calibration] lacks its '{}'; calibrate again, or remove the table", place_of(table), name);
  }
  return *member;
}

FitRecord::Runs read_fitted_runs(const toml::node& row) {
  const auto number = [&](const char* name, Dimension dimension, double least, double most) {
    const std::string text = text_of(required(row, name), name);
    return located(place_of(row) + ": " + name,
                   [&] { return Parameter{name, "", "", dimension, least, most}.parse_number(text); });
  };
  return {text_of(required(row, "workload"), "workload"), text_of(required(row, "device"), "device"),
          static_cast<int>(number("count", Dimension::count, 1, 1e6)),
          static_cast<int>(number("most-nodes", Dimension::count, 1, 1e9)),
          number("scatter", Dimension::fraction, 0, 100)};
}

FitRecord read_fit_record(const toml::node& table) {
  if (const toml::node& version = required(table, "version"); version.value<int>() != FitRecord::version) {
    throw InputError("{}: this program reads [calibration] of version {} only; calibrate again, or remove the table",
                     place_of(version), FitRecord::version);
  }
  FitRecord record{texts_of(required(table, "classes"), "classes")};
  const toml::node& causes = required(table, "causes");
  for (const std::string& name : texts_of(causes, "causes")) {
    record.causes.push_back(static_cast<Cause>(located(place_of(causes), [&] {
      return find_name("cause", name, {cause_names.begin(), cause_names.end()});
    })));
  }
  const toml::node& runs = required(table, "runs");
  if (!runs.is_array()) {
    throw InputError("{}: 'runs' must be a list of tables", place_of(runs));
  }
  std::ranges::transform(*runs.as_array(), std::back_inserter(record.runs), read_fitted_runs);
  return record;
}

/// Reads files into a description, each after the one that it extends.
class Reader {
public:
  Description description;

  Reader() {
    for (const EmbeddedFile& parts : catalog_parts()) {
      read(parts.text, parts.name);
    }
  }

  void read_machine(const std::string& name_or_path, const fs::path& folder) {
    const fs::path path = folder / name_or_path;
    const auto is_it = [&](const std::string& name) { return same_name(name, name_or_path); };
    const bool looks_like_a_file = name_or_path.find_first_of("./") != std::string::npos;
    std::error_code ignored;
    if (std::ranges::any_of(catalog_names(), is_it) || !(looks_like_a_file || fs::is_regular_file(path, ignored))) {
      read(catalog_text(name_or_path), name_or_path);
      return;
    }
    const std::string text = read_text_file(path, "machine file", most_file_bytes);
    if (std::ranges::any_of(chain_, [&](const fs::path& other) { return fs::equivalent(other, path, ignored); })) {
      throw InputError("'{}' extends itself; end the chain at a built-in machine or a whole file", path.string());
    }
    if (chain_.size() == longest_chain) {
      throw InputError("more than {} files extend one another; merge some", longest_chain);
    }
    chain_.push_back(path);
    description.files.push_back(path);
    read(text, path);
  }

  void read(std::string_view text, const fs::path& path) {
    toml::table file = parse_toml(text, path.string(), format_version);
    file.erase("format");
    respell(file, structure_words());
    if (const toml::node* base = file.get("extends")) {
      const std::string name = text_of(*base, "extends");
      located(place_of(*base), [&] { read_machine(name, path.parent_path()); });
    }
    description.name = file.contains("name") ? text_of(file.at("name"), "name") : path.stem().string();
    if (const toml::node* summary = file.get("description")) {
      description.summary = text_of(*summary, "description");
    }
    for (auto& [section, parts] : description.parts) {
      for_each_table(file, section + "s", [&, &section = section](const std::string& name, toml::table& table) {
        read_part(section, name, table);
      });
    }
    read_common(file);
    for_each_table(file, "classes", [&](const std::string& name, toml::table& table) { read_class(name, table); });
    if (const toml::node* partitions = file.get("partitions")) {
      for (const auto& [name, member] : members_of(*partitions, "partitions")) {
        read_partition(name, *member);
      }
    }
    if (const toml::node* calibration = file.get("calibration")) {
      description.fit = std::make_shared<FitRecord>(read_fit_record(*calibration));
    }
  }

private:
  std::vector<fs::path> chain_;

  template <class Action>
  static void for_each_table(toml::table& file, const std::string& group, Action action) {
    if (!file.contains(group)) {
      return;
    }
    if (file.at(group).is_array()) {
      throw InputError("{}: write each as [{}.NAME], in single brackets", place_of(file.at(group)), group);
    }
    for (const auto& [name, member] : members_of(file.at(group), group)) {
      if (!member->is_table()) {
        throw InputError("{}: '{}' must be a table of its own, like [{}.{}]", place_of(*member), name, group, name);
      }
      action(name, *file[group][name].as_table());
    }
  }

  void read_part(const std::string& section, const std::string& name, toml::table& table) {
    Entry& part = open_entry(description.parts.at(section), name, table, {});
    std::vector<Assignment> found;
    gather(table, section, {}, found);
    for (const auto& [key, value, scope] : found) {
      if (key->owner != Owner::part) {
        throw InputError("{}: {} belongs in a class, not in a part", value.place, key->parameter.name);
      }
      part.values.set(*key, value);
    }
  }

  void read_common(const toml::table& file) {
    std::vector<std::string> words = structure_words();
    for (const Key& key : machine_keys()) {
      if (std::ranges::count(words, key.section()) == 0) {
        words.push_back(key.section());
      }
    }
    std::vector<Assignment> found;
    for (const auto& [word, member] : members_of(file, "file")) {
      const std::size_t known =
          located(place_of(*member), [&, &word = word] { return find_name("table or key", word, words); });
      if (known >= structure_words().size()) {
        gather(*member, word, {}, found);
      }
    }
    description.assign(std::move(found));
  }

  void read_class(const std::string& name, toml::table& table) {
    if (name.empty()) {
      throw InputError("{}: a class needs a name", place_of(table));
    }
    open_entry(description.classes, name, table, description.common);
    std::vector<Assignment> found;
    gather(table, "", {}, found);
    for (Assignment& assignment : found) {
      assignment.scope = name;
    }
    description.assign(std::move(found));
  }

  /// A list names classes; a text names an earlier partition with the same classes.
  void read_partition(const std::string& name, const toml::node& node) {
    std::vector<PartitionSummary>& partitions = description.partitions;
    const std::vector<std::string> listed = texts_of(node, name);
    const std::vector<std::string> known = names_in(description.classes);
    std::vector<std::string> classes;
    located(place_of(node), [&] {
      if (!node.is_array()) {
        classes = partitions[find_name("partition", listed.front(), names_in(partitions))].classes;
        return;
      }
      for (const std::string& each : listed) {
        classes.push_back(known[find_name("class", each, known)]);
      }
      const auto repeats = [&](const std::string& each) { return std::ranges::count(classes, each) > 1; };
      if (classes.empty() || std::ranges::any_of(classes, repeats)) {
        throw InputError("partition '{}' must list one or more classes, each once", name);
      }
    });
    std::erase_if(partitions, [&](const PartitionSummary& other) { return same_name(other.name, name); });
    partitions.push_back({name, classes});
  }
};

} // namespace

const std::vector<std::string>& origin_words() {
  static const std::vector<std::string> words = {"measured", "data-sheet", "assumed"}; // in the order of Origin
  return words;
}

Description read_description(const std::string& name_or_path) {
  Reader reader;
  reader.read_machine(name_or_path, {});
  return std::move(reader.description);
}

Description read_description_text(std::string_view text, const std::string& path) {
  if (text.size() > most_file_bytes) {
    throw InputError("{}: a machine file may hold at most {} bytes", path, most_file_bytes);
  }
  Reader reader;
  reader.read(text, path);
  return std::move(reader.description);
}

} // namespace fabricast
