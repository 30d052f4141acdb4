#include "workloads/traces/lines.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <utility>

#include <zlib.h>

namespace fabricast::traces {
namespace {

constexpr std::size_t read_bytes = 16 << 10;
constexpr std::size_t longest_line_bytes = 64 << 20;
constexpr std::size_t longest_word_shown = 60;
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
constexpr std::string_view no_break_space = "\u00a0"; // as pasted from a web page

template <class Number>
bool read_whole_word(std::string_view word, Number& value) {
  const auto [end, error] = std::from_chars(word.begin(), word.end(), value);
  return error == std::errc() && end == word.end();
}

} // namespace

void CloseGzip::operator()(gzFile_s* file) const {
  gzclose(file);
}

Lines::Lines(std::string path) : path_(std::move(path)), file_(gzopen(path_.c_str(), "rb")) {
  if (!file_) {
    throw InputError("cannot read the trace '{}': {}", path_, std::strerror(errno));
  }
  if (read_more() && buffer_.starts_with(byte_order_mark)) {
    start_ = byte_order_mark.size();
  }
  if (buffer_.find('\n') == std::string::npos && buffer_.find('\r') != std::string::npos) {
    line_end_ = '\r';
  }
}

bool Lines::read_more() {
  buffer_.erase(0, std::exchange(start_, 0));
  const std::size_t kept = buffer_.size();
  if (kept > longest_line_bytes) {
    throw error("the next line is longer than 64 MiB");
  }
  buffer_.resize(kept + std::max(read_bytes, kept));
  const int got = gzread(file_.get(), buffer_.data() + kept, buffer_.size() - kept);
  buffer_.resize(kept + std::max(got, 0));
  for (std::size_t at = kept - std::min<std::size_t>(kept, 1);
       (at = buffer_.find(no_break_space, at)) != std::string::npos;) {
    buffer_.replace(at, no_break_space.size(), no_break_space.size(), ' ');
  }
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (got <= 0 && status != Z_OK) {
    throw error(status == Z_ERRNO ? std::strerror(errno) : "the compressed file is cut off or damaged here");
  }
  return got > 0;
}

bool Lines::next_text() {
  std::size_t end = buffer_.find(line_end_, start_);
  while (end == std::string::npos && read_more()) {
    end = buffer_.find(line_end_);
  }
  if (start_ == buffer_.size()) {
    return false;
  }
  end = std::min(end, buffer_.size());
  text_ = std::string_view(buffer_).substr(start_, end - start_);
  start_ = std::min(end + 1, buffer_.size());
  ++number_;
  if (const std::size_t last = text_.find_last_not_of('\r'); last != std::string::npos && text_.find('\r') < last) {
    throw error("some lines end in a carriage return alone; save the file with Unix or Windows line ends");
  }
  return true;
}

bool Lines::next() {
  if (std::exchange(is_held_, false)) {
    return true;
  }
  while (next_text()) {
    if (const auto* first = std::ranges::find_if_not(text_, is_blank); first != text_.end() && *first != '#') {
      return true;
    }
  }
  return false;
}

Words Lines::words() {
  words_.clear();
  const char* const end = text_.end();
  for (const char* at = text_.begin(); at != end && *at != '#';) {
    const char* const start = at;
    while (at != end && !is_blank(*at)) {
      ++at;
    }
    if (at == start) {
      ++at;
    } else {
      words_.emplace_back(start, at - start);
    }
  }
  return words_;
}

std::string shown(std::string_view word) {
  std::string text(word.substr(0, longest_word_shown));
  std::ranges::replace_if(
      text, [](unsigned char letter) { return std::iscntrl(letter) != 0; }, '?');
  return text;
}

double parse_real(std::string_view word, std::string_view what, double least, double most) {
  double value = 0;
  if (!read_whole_word(word, value) || !(value >= least && value <= most)) {
    throw InputError("{} must be a number from {:g} to {:g}, not '{}'", what, least, most, shown(word));
  }
  return value;
}

std::int64_t parse_whole(std::string_view word, std::string_view what, std::int64_t least, std::int64_t most) {
  constexpr double largest_exact = 0x1p53;
  std::int64_t value = 0;
  bool is_whole = read_whole_word(word, value);
  if (double real = 0; !is_whole && read_whole_word(word, real)) {
    is_whole = std::abs(real) <= largest_exact && real == std::floor(real);
    value = is_whole ? static_cast<std::int64_t>(real) : 0;
  }
  if (!is_whole || value < least || value > most) {
    throw InputError("{} must be a whole number from {} to {}, not '{}'", what, least, most, shown(word));
  }
  return value;
}

} // namespace fabricast::traces
