#pragma once

#include "platforms/import/text.hpp"

namespace fabricast::importing {

struct CellRow {
  std::size_t line = 0;
  std::vector<std::string> cells;
};

/// The Markdown table whose heading is on `line`. A row may be broken over several lines.
std::vector<CellRow> markdown_rows(const Document& document, std::size_t line);

/// The CSV from `line` to the end of the document, or of its first `lines`.
std::vector<CellRow> csv_rows(const Document& document, std::size_t line, char delimiter,
                              std::size_t lines = std::string::npos);

} // namespace fabricast::importing
