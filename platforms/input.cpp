#include "platforms/input.hpp"

#include <array>
#include <cerrno>
#include <charconv>
#include <cstring>
#include <fstream>

#include "sim/units.hpp"

namespace fabricast {

std::string read_text_file(const std::string& path, std::string_view what, std::size_t most_bytes) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  std::array<char, 1 << 16> block{};
  while (file && text.size() <= most_bytes) {
    file.read(block.data(), block.size());
    text.append(block.data(), file.gcount());
  }
  if (text.size() > most_bytes) {
    throw InputError("{}: a {} may hold at most {}", path, what,
                     format_quantity(static_cast<double>(most_bytes), Dimension::size));
  }
  if (!file.eof()) {
    throw InputError("cannot read the {} '{}': {}", what, path, std::strerror(errno));
  }
  if (text.find('\0') != std::string::npos) {
    throw InputError("{}: this {} is not UTF-8 text; save it as UTF-8", path, what);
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
