#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "sim/errors.hpp"
#include "sim/units.hpp"

struct gzFile_s;

namespace fabricast::traces {

using Words = std::span<const std::string_view>;

struct CloseGzip {
  void operator()(gzFile_s* file) const;
};
using GzipFile = std::unique_ptr<gzFile_s, CloseGzip>;

/// Reads a text file, plain or gzipped, a line at a time. `#` at the start of a word begins a comment.
class Lines {
public:
  explicit Lines(std::string path);

  /// Moves to the next line that has words; false at the end.
  bool next();
  /// Makes `next` stay on this line once.
  void hold() { is_held_ = true; }

  const std::string& path() const { return path_; }
  std::uint32_t number() const { return number_; }
  std::string_view text() const { return text_; }
  /// The first few kilobytes, until `next` is called.
  std::string_view head() const { return buffer_; }
  /// Split at blanks, up to a comment.
  Words words();

  /// An error that names the file and this line.
  InputError error(std::string_view message) const { return {"{}:{}: {}", path_, number_, message}; }

  /// Calls `take` for each line left, and gives its errors their place.
  template <class Take>
  void for_each(Take take) {
    while (next()) {
      try {
        take();
      } catch (const InputError& cause) {
        throw error(cause.what());
      }
    }
  }

private:
  bool next_text();
  bool read_more();

  std::string path_;
  GzipFile file_;
  std::string buffer_;
  std::size_t start_ = 0; // of what is unread in the buffer
  std::string_view text_;
  std::vector<std::string_view> words_;
  std::uint32_t number_ = 0;
  char line_end_ = '\n';
  bool is_held_ = false;
};

constexpr bool is_blank(char letter) {
  return letter == ' ' || letter == '\t' || letter == '\r';
}

/// A word from a file, made fit for a message: short, and without control characters.
std::string shown(std::string_view word);

// These throw an InputError that calls the value `what`.
double parse_real(std::string_view word, std::string_view what, double least, double most);
/// It may be written as `1e6`.
std::int64_t parse_whole(std::string_view word, std::string_view what, std::int64_t least, std::int64_t most);

/// The enumeration follows `names`.
template <class Enum>
Enum parse_name(std::string_view word, std::string_view what, const std::vector<std::string>& names) {
  const auto exact = std::ranges::find(names, word);
  return static_cast<Enum>(exact != names.end() ? exact - names.begin() : find_name(what, shown(word), names));
}

} // namespace fabricast::traces
