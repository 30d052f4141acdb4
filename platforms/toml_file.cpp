#include "platforms/toml_file.hpp"

#include <algorithm>
#include <utility>

#include <boost/algorithm/string/replace.hpp>

#include "sim/errors.hpp"
#include "sim/units.hpp"

namespace fabricast {
namespace {

constexpr std::size_t most_entries = 1024;
constexpr int most_dots_in_key = 64;

std::string line_of(const toml::source_region& source) {
  return fmt::format("{}:{}", source.path ? *source.path : "", source.begin.line);
}

/// toml++ limits the nesting of brackets, but would overflow the stack on a key of very many parts.
void check_dotted_keys(std::string_view text, const std::string& path) {
  int line = 1;
  int dots = 0;
  char last = '\n'; // that is no space
  bool follows_space = false;
  for (const char letter : text) {
    if (letter == ' ' || letter == '\t') {
      follows_space = true;
      continue;
    }
    const bool starts_word = std::exchange(follows_space, false) && letter != '.' && last != '.';
    if (starts_word || letter == '\n' || letter == ',' || letter == ';' || letter == '/') {
      dots = 0;
    }
    line += letter == '\n' ? 1 : 0;
    if (letter == '.' && last != '.' && ++dots > most_dots_in_key) {
      throw InputError("{}:{}: a name may have at most {} dots", path, line, most_dots_in_key);
    }
    last = letter;
  }
}

std::string_view remedy_for(const toml::parse_error& error, std::string_view text) {
  for (std::size_t line = 1; line < error.source().begin.line; ++line) {
    text.remove_prefix(text.find('\n') + 1);
  }
  text = text.substr(0, text.find('\n'));
  if (error.description().find("utf-8") != std::string_view::npos) {
    return "Save the file as UTF-8";
  }
  if (text.find("\u201c") != std::string_view::npos || text.find("\u201d") != std::string_view::npos) {
    return "Use straight quotes, not curly ones";
  }
  return "All but plain numbers go in quotes, like \"200 Gb/s\", \"fft\" or \"1..8\"; a list goes in brackets, and "
         "decimals take a point";
}

} // namespace

toml::table parse_toml(std::string_view text, const std::string& path, std::int64_t version) {
  const std::string plain = boost::replace_all_copy(std::string(text), "\u00a0", " "); // as pasted from a web page
  check_dotted_keys(plain, path);
  toml::table file;
  try {
    file = toml::parse(plain, path);
  } catch (const toml::parse_error& error) {
    throw InputError("{}: not valid TOML: {}. {}", line_of(error.source()), error.description(),
                     remedy_for(error, plain));
  }
  const toml::node* format = file.get("format");
  if (format != nullptr && text_of(*format, "format") != std::to_string(version)) {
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
