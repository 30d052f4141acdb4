#include "platforms/description/lists.hpp"

#include <cctype>
#include <sstream>

#include <fmt/format.h>

#include "platforms/input.hpp"
#include "platforms/options.hpp"

namespace fabricast {
namespace {

constexpr std::size_t longest_name = 256;

Words words_in(const std::string& entry) {
  Words words(1);
  bool in_brackets = false;
  for (const char letter : entry) {
    in_brackets = letter == '[' || (in_brackets && letter != ']');
    if (std::isspace(static_cast<unsigned char>(letter)) == 0 && (letter != ',' || in_brackets)) {
      words.back() += letter;
    } else if (!in_brackets) {
      words.emplace_back();
    }
  }
  std::erase(words, "");
  return words;
}

/// Each of `stems`, followed by each number of "0-2,7". Leading zeros are kept.
std::vector<std::string> numbered(const std::vector<std::string>& stems, const std::string& ranges) {
  std::vector<std::string> names;
  for (const std::string& stem : stems) {
    std::istringstream items(ranges + ",");
    for (std::string item; std::getline(items, item, ',');) {
      const std::string low = item.substr(0, item.find('-'));
      const std::int64_t first = parse_index(low).value_or(-1);
      const std::int64_t last = parse_index(item.substr(item.find('-') + 1)).value_or(-1);
      if (first < 0 || last < first || std::ssize(names) + last - first >= most_nodes) {
        throw InputError("cannot read [{}]; write a range like [0-15,20], for at most {} names", ranges, most_nodes);
      }
      for (std::int64_t number = first; number <= last; ++number) {
        names.push_back(fmt::format("{}{:0{}}", stem, number, low.size()));
      }
    }
  }
  return names;
}

} // namespace

void for_each_entry(const Values& values, std::string_view key, const std::function<void(const Words&)>& action) {
  const Value* value = values.find(key);
  if (value == nullptr) {
    return;
  }
  const std::string place = value->place.starts_with("--set") ? "--set" : value->place + ":";
  std::istringstream lines(value->text);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream entries(line.substr(0, line.find('#')));
    for (std::string entry; std::getline(entries, entry, ';');) {
      if (const Words words = words_in(entry); !words.empty()) {
        located(fmt::format("{} {} '{:.80}'", place, key, fmt::to_string(fmt::join(words, " "))),
                [&] { action(words); });
      }
    }
  }
}

std::vector<std::string> expand_names(const std::string& pattern) {
  std::vector<std::string> names = {""};
  for (std::size_t start = 0; start < pattern.size();) {
    const std::size_t open = std::min(pattern.find('[', start), pattern.size());
    if (names.back().size() + open - start > longest_name) {
      throw InputError("a name may have at most {} letters", longest_name);
    }
    for (std::string& name : names) {
      name.append(pattern, start, open - start);
    }
    if (open == pattern.size()) {
      break;
    }
    const std::size_t close = pattern.find(']', open);
    if (close == std::string::npos) {
      throw InputError("a '[' is not closed");
    }
    names = numbered(names, pattern.substr(open + 1, close - open - 1));
    start = close + 1;
  }
  return names;
}

} // namespace fabricast
