#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace fabricast::importing {

using Views = std::vector<std::string_view>;

/// Text as it was pasted, less colour codes, mail quoting, odd spaces and odd line ends.
class Document {
public:
  Document(std::string_view name, std::string_view raw);
  Document(const Document&) = delete;
  Document& operator=(const Document&) = delete;

  const std::string& name() const { return name_; }
  const std::string& text() const { return text_; }
  const Views& lines() const { return lines_; }
  /// "FILE:LINE", for an index into `lines()`.
  std::string place(std::size_t line) const;
  std::string place_of_offset(std::size_t offset) const;

private:
  std::string name_, text_;
  Views lines_;
};

/// Takes a line apart from the left. Each step skips spaces first, and takes nothing if it fails.
class Scanner {
public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  bool take(std::string_view expected);
  /// Skips to the end of the next `mark`.
  bool pass(std::string_view mark);
  std::string_view word();
  std::optional<int> integer();
  std::optional<double> number();
  std::optional<std::uint64_t> hexadecimal();
  std::optional<std::string_view> between(char open, char close);
  std::string_view rest() const;

private:
  std::string_view rest_;
};

std::string_view trimmed(std::string_view text, std::string_view junk = " \t");
/// Without empty ones.
Views split(std::string_view text, std::string_view separators = " \t");
/// Those between bars, trimmed, and perhaps empty.
Views split_cells(std::string_view row);
std::string lower(std::string_view text);
bool contains(std::string_view text, std::string_view part);
bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words);
/// Puts cn2 before cn10.
bool naturally_before(const std::string& left, const std::string& right);

/// Without its domain, and fit for a hostfile.
std::string host_name(std::string_view name);
/// The names in a Slurm list such as "cn[01-04,07],login1".
std::vector<std::string> expand_list(std::string_view list);
/// The first few, for a message.
std::string some_of(const std::vector<std::string>& names);

} // namespace fabricast::importing
