#include "platforms/import/text.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>

#include <boost/locale/utf.hpp>
#include <fmt/format.h>

#include "platforms/description/lists.hpp"
#include "platforms/options.hpp"
#include "sim/errors.hpp"

namespace fabricast::importing {
namespace {

/// The length of the terminal code at the start of `text`, if there is one. A paste may spell its escape, or drop it.
std::size_t code_length(std::string_view text) {
  if (text.starts_with("\x1b]")) { // a window title
    return std::min(text.find_first_of("\a\n"), text.size());
  }
  if (text.starts_with("\x1b(B")) { // a part of `tput sgr0`
    return 3;
  }
  for (const std::string_view start : {"\x1b[", "^[[", "\\e[", "\\033[", "\\x1b[", "\xEF\xBF\xBD[", "["}) {
    if (!text.starts_with(start)) {
      continue;
    }
    const std::size_t end = text.find_first_not_of("0123456789;?", start.size());
    if (end != std::string_view::npos && (start[0] == '\x1b' || (text[end] == 'm' && end > start.size()))) {
      return end + 1;
    }
  }
  return 0;
}

/// The length of the UTF-8 letter that `text` starts with; 0 at a byte of another encoding.
std::size_t letter_length(std::string_view text) {
  namespace utf = boost::locale::utf;
  const char* end = text.begin();
  return utf::is_valid_codepoint(utf::utf_traits<char>::decode(end, text.end())) ? end - text.begin() : 0;
}

/// Undoes what web pages and mail programs make of a space, an apostrophe or a hyphen.
std::string_view as_typed(std::string_view letter) {
  for (const auto& [fancy, plain] :
       {std::pair("\u00A0", " "), std::pair("\u2018", "'"), std::pair("\u2019", "'"), std::pair("\u2013", "-")}) {
    if (letter == fancy) {
      return plain;
    }
  }
  return letter;
}

std::string cleaned(std::string_view raw) {
  std::string text;
  text.reserve(raw.size());
  for (std::string_view rest = raw; !rest.empty();) {
    const char letter = rest.front();
    std::size_t taken = 1;
    if (const std::size_t code = std::strchr("\x1b^\\\xEF[", letter) != nullptr ? code_length(rest) : 0; code > 0) {
      taken = code;
    } else if (static_cast<unsigned char>(letter) >= 0x80) {
      const std::size_t length = letter_length(rest);
      text.append(as_typed(rest.substr(0, length)));
      taken = std::max<std::size_t>(length, 1);
    } else if (letter == '>' && (text.empty() || text.back() == '\n')) { // mail quoting, of any depth
      taken = std::min(rest.find_first_not_of("> "), rest.size());
      text.append(taken, ' ');
    } else if (letter == '\r') {
      taken = std::min(rest.find_first_not_of('\r'), rest.size());
      text.append(rest.substr(taken).starts_with('\n') ? 0 : taken, '\n');
    } else if (letter == '\n' || letter == '\t' || static_cast<unsigned char>(letter) >= ' ') {
      text += letter;
    }
    rest.remove_prefix(taken);
  }
  return text;
}

Views split_at(std::string_view text, std::string_view separators) {
  Views parts;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find_first_of(separators, start), text.size());
    parts.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

template <class Number, class... Format>
std::optional<Number> take_number(std::string_view& text, Format... format) {
  text = trimmed(text);
  Number value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, format...);
  if (error != std::errc() || text.front() == '-' || !std::isfinite(static_cast<double>(value))) {
    return std::nullopt;
  }
  text.remove_prefix(end - text.begin());
  return value;
}

} // namespace

Document::Document(std::string_view name, std::string_view raw)
    : name_(cleaned(name)), text_(cleaned(raw)), lines_(split_at(text_, "\n")) {
  std::ranges::replace(name_, '\n', ' ');
}

std::string Document::place(std::size_t line) const {
  return fmt::format("{}:{}", name_, line + 1);
}

std::string Document::place_of_offset(std::size_t offset) const {
  return place(std::ranges::count(std::string_view(text_).substr(0, offset), '\n'));
}

bool Scanner::take(std::string_view expected) {
  rest_ = rest();
  const bool found = rest_.starts_with(expected);
  rest_.remove_prefix(found ? expected.size() : 0);
  return found;
}

bool Scanner::pass(std::string_view mark) {
  const std::size_t at = rest_.find(mark);
  rest_.remove_prefix(at == std::string_view::npos ? 0 : at + mark.size());
  return at != std::string_view::npos;
}

std::string_view Scanner::word() {
  const std::string_view word = rest().substr(0, rest().find_first_of(" \t"));
  take(word);
  return word;
}

std::optional<int> Scanner::integer() {
  return take_number<int>(rest_);
}

std::optional<double> Scanner::number() {
  return take_number<double>(rest_, std::chars_format::fixed);
}

std::optional<std::uint64_t> Scanner::hexadecimal() {
  take("0x");
  return take_number<std::uint64_t>(rest_, 16);
}

std::optional<std::string_view> Scanner::between(char open, char close) {
  const std::string_view text = rest();
  const std::size_t end = text.starts_with(open) ? text.find(close, 1) : std::string_view::npos;
  if (end == std::string_view::npos) {
    return std::nullopt;
  }
  rest_ = text.substr(end + 1);
  return text.substr(1, end - 1);
}

std::string_view Scanner::rest() const {
  return trimmed(rest_);
}

std::string_view trimmed(std::string_view text, std::string_view junk) {
  text.remove_prefix(std::min(text.find_first_not_of(junk), text.size()));
  return text.substr(0, text.find_last_not_of(junk) + 1);
}

Views split(std::string_view text, std::string_view separators) {
  Views parts = split_at(text, separators);
  std::erase(parts, "");
  return parts;
}

Views split_cells(std::string_view row) {
  Views cells = split_at(row, "|");
  std::ranges::transform(cells, cells.begin(), [](std::string_view cell) { return trimmed(cell); });
  return cells;
}

std::string lower(std::string_view text) {
  std::string folded(text);
  std::ranges::transform(folded, folded.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return folded;
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

bool naturally_before(const std::string& left, const std::string& right) {
  return strverscmp(left.c_str(), right.c_str()) < 0;
}

std::string host_name(std::string_view name) {
  const bool is_address = name.find_first_not_of("0123456789.") == std::string_view::npos;
  return plain_name(is_address ? name : name.substr(0, name.find('.', 1)));
}

std::vector<std::string> expand_list(std::string_view list) {
  std::vector<std::string> names;
  for (const std::string& pattern : words_in(std::string(list))) {
    const std::vector<std::string> more = expand_names(pattern);
    names.insert(names.end(), more.begin(), more.end());
    if (std::ssize(names) > most_nodes) {
      throw InputError("a list may hold at most {} names", most_nodes);
    }
  }
  return names;
}

std::string some_of(const std::vector<std::string>& names) {
  constexpr std::size_t most_shown = 3;
  Words patterns = compress_names(names);
  if (patterns.size() > most_shown) {
    patterns.resize(most_shown);
    patterns.emplace_back("...");
  }
  return fmt::to_string(fmt::join(patterns, ", "));
}

} // namespace fabricast::importing
