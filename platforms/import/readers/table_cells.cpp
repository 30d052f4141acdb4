#include "platforms/import/readers/table_cells.hpp"

#include <algorithm>

#include <csv.h>

namespace fabricast::importing {
namespace {

/// Without emphasis, footnote marks and line breaks.
std::string plain_cell(std::string_view cell) {
  std::string text(trimmed(cell, " \t\n*\\`"));
  std::ranges::replace_if(
      text, [](char letter) { return letter == '\n' || letter == '\t'; }, ' ');
  return text;
}

} // namespace

std::vector<CellRow> markdown_rows(const Document& document, std::size_t line) {
  constexpr std::size_t most_lines_in_row = 8;
  const Views& lines = document.lines();
  const auto bars = [](std::string_view text) { return std::ranges::count(text, '|'); };
  const std::ptrdiff_t full = bars(lines[line]);
  std::vector<CellRow> rows;
  for (; line < lines.size() && bars(lines[line]) > 0; ++line) {
    std::string text(lines[line]);
    std::size_t last = line;
    while (bars(text) < full && last + 1 < std::min(lines.size(), line + most_lines_in_row)) {
      text.append(" ").append(lines[++last]);
    }
    const bool is_whole = bars(text) == full;
    CellRow row{line};
    std::ranges::transform(split_cells(is_whole ? text : lines[line]), std::back_inserter(row.cells), plain_cell);
    if (!trimmed(lines[line], " \t|-:").empty()) {
      rows.push_back(std::move(row));
    }
    line = is_whole ? last : line;
  }
  return rows;
}

std::vector<CellRow> csv_rows(const Document& document, std::size_t line, char delimiter, std::size_t lines) {
  using Rows = std::vector<CellRow>;
  const auto end_cell = [](void* text, std::size_t size, void* rows) {
    static_cast<Rows*>(rows)->back().cells.push_back(size == 0 ? "" : plain_cell({static_cast<char*>(text), size}));
  };
  const auto end_row = [](int /*letter*/, void* rows) { static_cast<Rows*>(rows)->emplace_back(); };
  Rows rows(1);
  csv_parser parser{};
  csv_init(&parser, 0);
  csv_set_delim(&parser, delimiter);
  for (; line < document.lines().size() && lines > 0; ++line, --lines) {
    const std::string text = std::string(document.lines()[line]) + "\n";
    rows.back().line = rows.back().cells.empty() ? line : rows.back().line;
    csv_parse(&parser, text.data(), text.size(), end_cell, end_row, &rows);
  }
  csv_fini(&parser, end_cell, end_row, &rows);
  csv_free(&parser);
  rows.pop_back();
  return rows;
}

} // namespace fabricast::importing
