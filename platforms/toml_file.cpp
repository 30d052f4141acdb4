#include "platforms/toml_file.hpp"

#include <algorithm>

#include "sim/errors.hpp"
#include "sim/units.hpp"

namespace fabricast {
namespace {

constexpr std::size_t most_entries = 1024;

std::string line_of(const toml::source_region& source) {
  return fmt::format("{}:{}", source.path ? *source.path : "", source.begin.line);
}

} // namespace

toml::table parse_toml(std::string_view text, const std::string& path, std::int64_t version) {
  toml::table file;
  try {
    file = toml::parse(text, path);
  } catch (const toml::parse_error& error) {
    throw InputError("{}: not valid TOML: {}. Values with units go in quotes, like \"200 Gb/s\"",
                     line_of(error.source()), error.description());
  }
  const toml::node* format = file.get("format");
  if (format != nullptr && format->value<std::int64_t>() != version) {
    throw InputError("{}: this program reads format = {} only", place_of(*format), version);
  }
  return file;
}

std::string place_of(const toml::node& node) {
  return line_of(node.source());
}

std::string text_of(const toml::node& node, std::string_view name) {
  if (const auto* text = node.as_string()) {
    return text->get();
  }
  if (!node.is_number()) {
    throw InputError("{}: {} takes one number, or one text in quotes", place_of(node), name);
  }
  return fmt::format("{}", node.value_or(unlimited));
}

std::vector<std::string> texts_of(const toml::node& node, std::string_view name) {
  if (!node.is_array()) {
    return {text_of(node, name)};
  }
  std::vector<std::string> texts;
  for (const toml::node& item : *node.as_array()) {
    texts.push_back(text_of(item, name));
  }
  return texts;
}

std::vector<Member> members_of(const toml::node& node, std::string_view name) {
  const toml::table* table = node.as_table();
  if (table == nullptr || table->size() > most_entries) {
    throw InputError("{}: '{}' must be a table, like [{}], of at most {} entries", place_of(node), name, name,
                     most_entries);
  }
  std::vector<Member> members;
  for (const auto& [key, value] : *table) {
    members.emplace_back(key.str(), &value);
  }
  std::ranges::stable_sort(members, [](const Member& one, const Member& other) {
    return one.second->source().begin < other.second->source().begin;
  });
  return members;
}

} // namespace fabricast
