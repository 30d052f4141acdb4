#include "platforms/input.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "sim/units.hpp"

namespace fabricast {

std::string read_text_file(const std::string& path, std::string_view what, std::size_t most_bytes) {
  const auto check_size = [&](std::size_t bytes) {
    if (bytes > most_bytes) {
      throw InputError("{}: a {} may hold at most {}", path, what,
                       format_quantity(static_cast<double>(most_bytes), Dimension::size));
    }
  };
  std::string text;
  std::error_code has_no_size; // as a pipe
  if (const std::size_t size = std::filesystem::file_size(path, has_no_size); !has_no_size) {
    check_size(size);
    text.reserve(size);
  }
  std::ifstream file(path, std::ios::binary);
  for (std::array<char, 1 << 16> block{}; file;) {
    file.read(block.data(), block.size());
    const std::string_view piece(block.data(), file.gcount());
    if (piece.find('\0') != std::string_view::npos) {
      throw InputError(
          "{}: this {} is not UTF-8 text; unpack an archive, export a spreadsheet as CSV, or save it as UTF-8", path,
          what);
    }
    check_size(text.size() + piece.size());
    text += piece;
  }
  if (!file.eof()) {
    throw InputError("cannot read the {} '{}': {}", what, path, std::strerror(errno));
  }
  if (text.find('\n') == std::string::npos) { // as spreadsheets on a Mac may end lines
    std::ranges::replace(text, '\r', '\n');
  }
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) {
    text.erase(0, byte_order_mark.size());
  }
  return text;
}

std::optional<int> parse_index(std::string_view text) {
  int value = 0;
  const auto [rest, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && rest == text.end() && text.front() != '-' ? std::optional(value) : std::nullopt;
}

} // namespace fabricast
