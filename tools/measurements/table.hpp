#pragma once

#include "platforms/import/readers/table_cells.hpp"

namespace fabricast::measuring {

inline constexpr std::size_t most_title_lines = 1000; // with the header

using importing::CellRow;

/// Whether it is written as "12,345,678" is, with `mark` for the commas.
bool is_grouped(std::string_view whole, char mark);

/// A table with a header, as a spreadsheet saves it.
class Table {
public:
  /// The table under the first line that has all of `headings`, without comments, empty rows and repeated headers.
  static std::optional<Table> find(const importing::Document& document, const std::vector<std::string>& headings);

  /// As typed, less an option's dashes, and with - for a space.
  const std::vector<std::string>& headings() const { return headings_; }
  std::size_t header_line() const { return header_line_; }
  /// Each has a cell for every heading.
  const std::vector<CellRow>& rows() const { return rows_; }
  std::optional<std::size_t> column(std::string_view heading) const;
  /// Empty if there is no such column.
  std::string cell(const CellRow& row, std::string_view heading) const;

  /// A cell that starts with a number, with a point for decimals and no separators; any other as it is.
  std::string plain_number(const std::string& cell) const;

private:
  Table(const importing::Document& document, std::vector<CellRow> rows, char delimiter);
  void find_decimal_mark(char delimiter);

  std::vector<std::string> headings_;
  std::size_t header_line_ = 0;
  std::vector<CellRow> rows_;
  std::optional<char> decimal_mark_; // none where the cells leave it open
};

} // namespace fabricast::measuring
