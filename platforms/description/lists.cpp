#include "platforms/description/lists.hpp"

#include <algorithm>
#include <cctype>
#include <sstream>
#include <utility>

#include <fmt/format.h>

#include "platforms/input.hpp"
#include "platforms/options.hpp"

namespace fabricast {
namespace {

constexpr std::size_t longest_name = 256;
constexpr std::size_t most_ranges_in_pattern = 16; // so that it fits a line

struct Range {
  std::int64_t first = 0, last = 0;
  std::size_t digits = 0; // leading zeros are kept
};

/// A piece of a pattern: letters, and then the numbers that may follow them.
struct Piece {
  std::string letters;
  std::vector<Range> ranges; // none at the end of a pattern
  std::int64_t choices = 1;
};

/// "0-2,7", after so many stems.
void read_ranges(const std::string& ranges, std::int64_t stems, Piece& piece) {
  piece.choices = 0;
  std::istringstream items(ranges + ",");
  for (std::string item; std::getline(items, item, ',');) {
    const std::string low = item.substr(0, item.find('-'));
    const std::int64_t first = parse_index(low).value_or(-1);
    const std::int64_t last = parse_index(item.substr(item.find('-') + 1)).value_or(-1);
    piece.choices += last - first + 1;
    if (first < 0 || last < first || stems * piece.choices > most_nodes) {
      throw InputError("cannot read [{}]; write a range like [0-15,20], for at most {} names", ranges, most_nodes);
    }
    piece.ranges.push_back({first, last, low.size()});
  }
}

std::vector<Piece> read_pattern(const std::string& pattern) {
  std::vector<Piece> pieces;
  std::int64_t names = 1;
  std::size_t length = 0; // of the last name
  for (std::size_t start = 0; start < pattern.size();) {
    const std::size_t open = std::min(pattern.find('[', start), pattern.size());
    if ((length += open - start) > longest_name) {
      throw InputError("a name may have at most {} letters", longest_name);
    }
    Piece& piece = pieces.emplace_back(Piece{pattern.substr(start, open - start)});
    if (open == pattern.size()) {
      break;
    }
    const std::size_t close = pattern.find(']', open);
    if (close == std::string::npos) {
      throw InputError("a '[' is not closed");
    }
    read_ranges(pattern.substr(open + 1, close - open - 1), names, piece);
    names *= piece.choices;
    length += std::max(piece.ranges.back().digits, std::to_string(piece.ranges.back().last).size());
    start = close + 1;
  }
  return pieces;
}

std::vector<std::string> names_of(const std::vector<Piece>& pieces) {
  std::vector<std::string> names = {""};
  for (const Piece& piece : pieces) {
    for (const std::string& stem : std::exchange(names, {})) {
      if (piece.ranges.empty()) {
        names.push_back(stem + piece.letters);
      }
      for (const auto& [first, last, digits] : piece.ranges) {
        for (std::int64_t number = first; number <= last; ++number) {
          names.push_back(fmt::format("{}{}{:0{}}", stem, piece.letters, number, digits));
        }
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
  return names_of(read_pattern(pattern));
}

NameCount count_names(const std::string& pattern) {
  std::vector<Piece> pieces = read_pattern(pattern);
  std::int64_t count = 1;
  for (Piece& piece : pieces) {
    count *= piece.choices;
    if (!piece.ranges.empty()) {
      piece.ranges.resize(1);
      piece.ranges.front().last = piece.ranges.front().first;
    }
  }
  return {count, names_of(pieces).front()};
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
