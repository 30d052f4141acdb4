#include "platforms/import/parts.hpp"

#include <algorithm>
#include <map>

#include <fnmatch.h>
#include <toml++/toml.h>

#include "platforms/description/catalog.hpp"
#include "platforms/import/text.hpp"

namespace fabricast::importing {
namespace {

struct Pattern {
  PartMatch part;
  std::vector<std::string> words;
};

/// By section, in the order in which they are tried.
std::map<std::string, std::vector<Pattern>> read_patterns() {
  std::map<std::string, std::vector<Pattern>> sections;
  const toml::table file = toml::parse(catalog_part_names().front().text);
  for (const auto& [section, parts] : file) {
    std::vector<Pattern>& patterns = sections[std::string(section.str())];
    for (const auto& [part, lists] : *parts.as_table()) {
      for (const auto& [kind, list] : *lists.as_table()) {
        for (const toml::node& text : *list.as_array()) {
          const Views words = split(text.as_string()->get());
          patterns.push_back({{std::string(part.str()), kind == "is"}, {words.begin(), words.end()}});
        }
      }
    }
    std::ranges::stable_sort(patterns, std::greater(), [](const Pattern& each) {
      return std::tuple(each.part.is_exact, each.words.size(), each.words.front().size());
    });
  }
  return sections;
}

/// Each word, and each with the next.
std::vector<std::string> words_in_model(const std::string& model) {
  const std::string text = lower(model.substr(0, 256));
  const Views single = split(text, " \t-_:,./()[]+@");
  std::vector<std::string> words(single.begin(), single.end());
  for (std::size_t i = 1; i < single.size(); ++i) {
    words.push_back(std::string(single[i - 1]).append(single[i]));
  }
  return words;
}

} // namespace

PartMatch find_part(const std::string& section, const std::string& model) {
  static const std::map<std::string, std::vector<Pattern>> patterns = read_patterns();
  const std::vector<std::string> words = words_in_model(model);
  const auto is_there = [&](const std::string& wanted) {
    return std::ranges::any_of(words,
                               [&](const std::string& word) { return fnmatch(wanted.c_str(), word.c_str(), 0) == 0; });
  };
  for (const Pattern& pattern : patterns.at(section)) {
    if (std::ranges::all_of(pattern.words, is_there)) {
      return pattern.part;
    }
  }
  return {};
}

bool are_different_parts(const std::string& section, const std::string& one, const std::string& other) {
  const PartMatch left = find_part(section, one);
  const PartMatch right = find_part(section, other);
  const auto family = [](const PartMatch& part) { return part.name.substr(0, part.name.find('-')); };
  if (left.name.empty() || right.name.empty()) {
    return false;
  }
  return left.is_exact && right.is_exact ? left.name != right.name : family(left) != family(right);
}

} // namespace fabricast::importing
