#include "platforms/import/machine_file.hpp"

#include <algorithm>
#include <sstream>

#include <fmt/format.h>
#include <toml++/toml.h>

#include "platforms/description/lists.hpp"
#include "platforms/import/text.hpp"
#include "platforms/input.hpp"

namespace fabricast::importing {
namespace {

std::string toml_text(std::string_view text) {
  const Document valid("", text); // a cut at a number of bytes may have split a letter
  std::ostringstream stream;
  stream << toml::toml_formatter(toml::value<std::string>(valid.text()), toml::format_flags::allow_unicode_strings);
  return stream.str();
}

std::string toml_key(const std::string& name) {
  return !name.empty() && name == plain_name(name) ? name : toml_text(name);
}

std::string toml_array(const Views& items, std::string_view gap) {
  std::string text = "[";
  for (const std::string_view item : items) {
    text += fmt::format("{}{},", gap, toml_text(item));
  }
  return text + (gap.starts_with('\n') ? "\n]" : " ]");
}

std::string value_line(const Key& key, const std::string& name, const Value& value) {
  std::string text = toml_text(value.text);
  if (key.is_list && contains(value.text, "\n")) {
    text = toml_array(split(value.text, "\n"), "\n  ");
  } else if (parse_index(value.text) && std::to_string(parse_index(value.text).value_or(0)) == value.text) {
    text = value.text;
  }
  if (value.origin == Origin::user) {
    return fmt::format("{} = {}\n", name, text);
  }
  const std::string file = value.source.substr(value.source.rfind('/') + 1);
  const std::string origin =
      value.origin == Origin::assumed ? "assumed = " + toml_text(value.source) : "measured = " + toml_text(file);
  return contains(text, "\n") ? fmt::format("{} = {{ {}, value = {} }}\n", name, origin, text)
                              : fmt::format("{} = {{ value = {}, {} }}\n", name, text, origin);
}

bool is_shared(const Key& key) {
  return key.owner == Owner::fabric || key.owner == Owner::machine;
}

std::string class_table(const Entry& entry, const Values& common) {
  std::string text = fmt::format("\n[classes.{}]\n", toml_key(entry.name));
  for (const Key& key : machine_keys()) {
    const std::string& name = key.parameter.name;
    const bool is_inherited = is_shared(key) && common.is_given(name) && common.text(name) == entry.values.text(name);
    if (entry.values.is_given(name) && !is_inherited) {
      text += value_line(key, name, entry.values.at(name));
    }
  }
  return text;
}

std::string shared_tables(const Values& common) {
  std::map<std::string, std::string, std::greater<>> sections; // so that the fabric is among the last
  for (const Key& key : machine_keys()) {
    if (const std::string& name = key.parameter.name; is_shared(key) && common.is_given(name)) {
      sections[key.section()] += value_line(key, name.substr(name.find('.') + 1), common.at(name));
    }
  }
  std::string text;
  for (const auto& [section, lines] : sections) {
    text += fmt::format("\n[{}]\n{}", section, lines);
  }
  return text;
}

} // namespace

std::string machine_file(const Description& machine, const std::vector<std::string>& notes) {
  std::string text = "# Written by `fabricast import`. Correct what is marked as assumed, and drop the mark.\n";
  for (const std::string& note : notes) {
    const std::string quoted = toml_text(note);
    text += fmt::format("# {}\n", quoted.substr(1, quoted.size() - 2));
  }
  text += fmt::format("format = 1\ndescription = {}\n", toml_text(machine.summary));
  for (const Entry& entry : machine.classes) {
    text += class_table(entry, machine.common);
  }
  text += machine.partitions.empty() ? "" : "\n[partitions]\n";
  for (const PartitionSummary& partition : machine.partitions) {
    text += fmt::format("{} = {}\n", toml_key(partition.name),
                        toml_array({partition.classes.begin(), partition.classes.end()}, " "));
  }
  return text + shared_tables(machine.common);
}

} // namespace fabricast::importing
