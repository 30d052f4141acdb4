#include "workloads/traces/native_words.hpp"

#include <algorithm>
#include <cmath>

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/format.h>

#include "sim/parameter.hpp"

namespace fabricast::traces {
namespace {

constexpr std::size_t most_keys = 64;

/// Takes the text up to `separator` off the front.
std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), part.size() + 1));
  return part;
}

} // namespace

Arguments::Arguments(Words line) : line_(line) {
  if (std::isupper(static_cast<unsigned char>(line.front().front())) != 0) {
    lowered_ = boost::to_lower_copy(shown(line.front()));
  }
  while (first_key_ < line.size() && std::ranges::find(line[first_key_], '=') == line[first_key_].end()) {
    ++first_key_;
  }
  if (line.size() - first_key_ > most_keys) {
    throw InputError("'{}' has too many KEY=VALUE words", shown(action()));
  }
}

std::string_view Arguments::take(std::string_view what) {
  if (!has_more()) {
    throw InputError("'{}' lacks {}", shown(action()), what);
  }
  return line_[next_++];
}

std::int64_t Arguments::take_whole(std::string_view what, std::int64_t least, std::int64_t most) {
  return parse_whole(take(what), what, least, most);
}

std::optional<std::string_view> Arguments::find(std::string_view key) {
  for (std::size_t i = first_key_; i < line_.size(); ++i) {
    if (line_[i].size() > key.size() && line_[i][key.size()] == '=' && line_[i].starts_with(key)) {
      found_ |= std::uint64_t{1} << (i - first_key_);
      return line_[i].substr(key.size() + 1);
    }
  }
  return std::nullopt;
}

std::int64_t Arguments::whole_or(std::string_view key, std::int64_t fallback, std::int64_t least, std::int64_t most) {
  const std::optional<std::string_view> word = find(key);
  return word ? parse_whole(*word, key, least, most) : fallback;
}

double Arguments::real_or_zero(std::string_view key, double most) {
  const std::optional<std::string_view> word = find(key);
  return word ? parse_real(*word, key, 0, most) : 0;
}

void Arguments::finish() const {
  for (std::size_t i = next_; i < line_.size(); ++i) {
    if (i < first_key_ || (found_ >> (i - first_key_) & 1) == 0) {
      throw InputError("unexpected '{}' after '{}'", shown(line_[i]), shown(action()));
    }
  }
}

Seconds parse_time(std::string_view word) {
  static constexpr std::pair<std::string_view, double> units[] = {{"ns", 1e9},      {"us", 1e6}, {"\u00b5s", 1e6},
                                                                  {"\u03bcs", 1e6}, {"ms", 1e3}, {"s", 1}};
  for (const auto& [unit, per_second] : units) {
    if (word.ends_with(unit)) {
      word.remove_suffix(unit.size());
      return parse_real(word, "a time", 0, longest_time * per_second) / per_second;
    }
  }
  throw InputError("the time '{}' needs a unit right after it: s, ms, us or ns", shown(word));
}

Bytes parse_size(std::string_view word) {
  if (word.empty() || std::isalpha(static_cast<unsigned char>(word.back())) == 0) {
    return parse_whole(word, "a size", 0, most_message_bytes);
  }
  static const Parameter size{"size", "", "", Dimension::size, 0, most_message_bytes};
  return std::llround(size.parse_number(shown(word)));
}

std::vector<Rank> parse_members(std::string_view word, Rank ranks) {
  std::vector<Rank> members;
  while (!word.empty() && std::ssize(members) <= ranks) {
    std::string_view stride = take_until(word, ',');
    std::string_view last = take_until(stride, ':');
    const std::int64_t first = parse_whole(take_until(last, '-'), "a member", 0, ranks - 1);
    const std::int64_t end = last.empty() ? first : parse_whole(last, "the last of a range", first, ranks - 1);
    const std::int64_t step = stride.empty() ? 1 : parse_whole(stride, "a stride", 1, ranks);
    for (std::int64_t member = first; member <= end; member += step) {
      members.push_back(static_cast<Rank>(member));
    }
  }
  return members;
}

std::string members_text(std::span<const Rank> members) {
  std::string text;
  for (std::size_t first = 0, end = 0; first < members.size(); first = end) {
    const Rank step = first + 1 < members.size() ? members[first + 1] - members[first] : 0;
    for (end = first + 1; step > 0 && end < members.size() && members[end] - members[end - 1] == step;) {
      ++end;
    }
    text += fmt::format("{}{}", first == 0 ? "" : ",", members[first]);
    if (end > first + 1) {
      text += step == 1 ? fmt::format("-{}", members[end - 1]) : fmt::format("-{}:{}", members[end - 1], step);
    }
  }
  return text;
}

void parse_sizes(std::string_view word, int members, BlockList& sizes) {
  sizes.counts.clear();
  while (!word.empty() && std::ssize(sizes.counts) <= members) {
    std::string_view times = take_until(word, ',');
    const Bytes size = parse_size(take_until(times, '*'));
    sizes.counts.insert(sizes.counts.end(), times.empty() ? 1 : parse_whole(times, "a repeat count", 1, members), size);
  }
  if (std::ssize(sizes.counts) != members) {
    throw InputError("the list needs a size for each of the communicator's {} members", members);
  }
}

std::string sizes_text(const Blocks& blocks, int members) {
  std::string text;
  for (int first = 0, end = 0; first < members; first = end) {
    const Bytes size = blocks[first];
    for (end = first + 1; end < members && blocks[end] == size;) {
      ++end;
    }
    text += fmt::format("{}{}", first == 0 ? "" : ",", size);
    text += end > first + 1 ? fmt::format("*{}", end - first) : "";
  }
  return text;
}

} // namespace fabricast::traces
