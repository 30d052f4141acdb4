#include "tools/format/text.hpp"

#include <algorithm>
#include <cctype>
#include <sstream>

#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>

namespace fabricast {
namespace {

constexpr std::size_t narrowest_column = 30; // below this, a long line reads better than a wrapped one

} // namespace

std::string table(const std::vector<Row>& rows, std::string_view alignment) {
  std::vector<std::size_t> widths(alignment.size());
  for (const Row& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], row[column].size());
    }
  }
  std::string text;
  for (const Row& row : rows) {
    std::string line = "  ";
    for (std::size_t column = 0; column < row.size(); ++column) {
      if (alignment[column] == '>') {
        line += fmt::format("{:>{}}  ", row[column], widths[column]);
      } else if (column + 1 < alignment.size()) {
        line += fmt::format("{:<{}}  ", row[column], widths[column]);
      } else {
        line = wrapped(line, row[column]);
      }
    }
    text += boost::trim_right_copy(line) + "\n";
  }
  return text;
}

std::string wrapped(const std::string& lead, const std::string& text) {
  const std::size_t room = std::max(screen_columns, lead.size() + narrowest_column) - lead.size();
  std::string lines = lead;
  std::size_t used = 0;
  std::istringstream words(text);
  for (std::string word; words >> word; used += word.size()) {
    if (used > 0 && used + 1 + word.size() > room) {
      lines += "\n" + std::string(lead.size(), ' ');
      used = 0;
    } else if (used > 0) {
      lines += ' ';
      ++used;
    }
    lines += word;
  }
  return lines + "\n";
}

std::string counted(std::int64_t count, std::string_view singular, std::string_view plural) {
  const std::string regular = fmt::format("{}s", singular);
  return fmt::format("{} {}", fmt::group_digits(count), count == 1 ? singular : (plural.empty() ? regular : plural));
}

std::string listed(std::vector<std::string> names, std::size_t most) {
  if (names.size() > most) {
    names[most - 1] = fmt::format("{} more", names.size() - most + 1);
    names.resize(most);
  }
  if (names.size() < 2) {
    return names.empty() ? "" : names.front();
  }
  return fmt::format("{} and {}", fmt::join(names.begin(), names.end() - 1, ", "), names.back());
}

std::string percent(double fraction) {
  return fmt::format("{:.0f}%", 100 * fraction);
}

std::string time_text(Seconds time) {
  return format_quantity(time, Dimension::time);
}

std::string rate_text(BytesPerSecond rate) {
  return rate == unlimited ? "unlimited" : format_quantity(rate, Dimension::bandwidth);
}

std::string shell_word(const std::string& word) {
  const auto plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("%+,-./:=@_").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  const bool safe = !word.empty() && std::ranges::all_of(word, plain);
  return safe ? word : "'" + boost::replace_all_copy(word, "'", "'\\''") + "'";
}

std::string shell_line(std::vector<std::string> words) {
  std::ranges::transform(words, words.begin(), shell_word);
  return fmt::to_string(fmt::join(words, " "));
}

} // namespace fabricast
