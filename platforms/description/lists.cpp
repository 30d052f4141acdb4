#include "platforms/description/lists.hpp"

#include <algorithm>
#include <cctype>
#include <sstream>

#include <fmt/format.h>

#include "platforms/input.hpp"
#include "platforms/options.hpp"

namespace fabricast {
namespace {

constexpr std::size_t longest_name = 256;
constexpr std::size_t most_ranges_in_pattern = 16; // so that it fits a line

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

struct NumberedName {
  std::string stem, tail;
  std::optional<int> number;
  std::size_t width = 0;
};

/// At the last number before any dot, which in "cn12.nic0" is the node's.
NumberedName split_number(const std::string& name) {
  constexpr std::string_view digits = "0123456789";
  const std::size_t end = name.find_last_of(digits, name.find('.')) + 1;
  const std::size_t start = end == 0 ? 0 : name.find_last_not_of(digits, end - 1) + 1;
  return {name.substr(0, start), name.substr(end), parse_index(name.substr(start, end - start)), end - start};
}

} // namespace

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

Words compress_names(const std::vector<std::string>& names) {
  Words patterns;
  for (std::size_t first = 0, next = 0; first < names.size(); first = next) {
    const NumberedName model = split_number(names[first]);
    Words ranges;
    while (model.number && next < names.size() && ranges.size() < most_ranges_in_pattern) {
      const NumberedName low = split_number(names[next]);
      if (!low.number || low.stem != model.stem || low.tail != model.tail) {
        break;
      }
      const auto digits = [&](std::int64_t number) { return fmt::format("{:0{}}", number, low.width); };
      std::int64_t high = *low.number;
      while (++next < names.size() && names[next] == low.stem + digits(high + 1) + low.tail) {
        ++high;
      }
      ranges.push_back(digits(*low.number) + (high > *low.number ? "-" + digits(high) : ""));
    }
    next = std::max(next, first + 1);
    patterns.push_back(next == first + 1 ? names[first]
                                         : fmt::format("{}[{}]{}", model.stem, fmt::join(ranges, ","), model.tail));
  }
  return patterns;
}

std::string plain_name(std::string_view name) {
  std::string plain(name.substr(0, longest_name / 2));
  std::ranges::replace_if(
      plain, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '_'; }, '-');
  return plain;
}

} // namespace fabricast
