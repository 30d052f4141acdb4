#include "tools/measurements/table.hpp"

#include <algorithm>

#include <boost/algorithm/string/replace.hpp>

#include "sim/errors.hpp"

namespace fabricast::measuring {
namespace {

using namespace importing;

constexpr std::size_t most_columns = 1000;
constexpr std::string_view digits = "0123456789";

std::string heading_of(std::string_view cell) {
  return boost::replace_all_copy(std::string(trimmed(cell, "- ")), " ", "-");
}

/// The digits and separators that a cell starts with.
std::string_view numeral_of(std::string_view cell) {
  const std::string_view start = cell.substr(0, cell.find_first_not_of("0123456789.,' "));
  return start.substr(0, start.find_last_of(digits) + 1);
}

/// A cell that opens a quotation and never closes it would swallow the rows below.
void check_quotes(const Document& document, char delimiter) {
  const std::string& text = document.text();
  const std::size_t last = text.rfind('"');
  if (std::ranges::count(text, '"') % 2 != 0 && last > 0 && (text[last - 1] == delimiter || text[last - 1] == '\n')) {
    throw InputError("{}: a quotation mark here is never closed", document.place_of_offset(last));
  }
}

} // namespace

bool is_grouped(std::string_view whole, char mark) {
  const std::size_t first = whole.find(mark);
  if (first == 0 || first > 3 || whole.front() == '0' || (whole.size() - first) % 4 != 0) {
    return false;
  }
  for (std::size_t at = 0; at < whole.size(); ++at) {
    if (at % 4 == first % 4 ? whole[at] != mark : !contains(digits, whole.substr(at, 1))) {
      return false;
    }
  }
  return true;
}

std::optional<Table> Table::find(const Document& document, const std::vector<std::string>& headings) {
  for (std::size_t line = 0; line < std::min(document.lines().size(), most_title_lines); ++line) {
    const std::string_view text = document.lines()[line];
    if (!contains(lower(text), headings.front())) {
      continue;
    }
    const auto uses = [&](char mark) { return std::ranges::count(text, mark); };
    const char delimiter = *std::ranges::max_element(std::string_view(",;\t|"), {}, uses);
    const std::vector<CellRow> top = csv_rows(document, line, delimiter, 1);
    const auto is_there = [&](const std::string& heading) {
      return std::ranges::any_of(top.front().cells,
                                 [&](const auto& cell) { return same_name(heading_of(cell), heading); });
    };
    if (uses(delimiter) > 0 && !top.empty() && std::ranges::all_of(headings, is_there)) {
      if (top.front().cells.size() > most_columns) {
        throw InputError("{}: a table may have at most {} columns", document.place(line), most_columns);
      }
      return Table(document, csv_rows(document, line, delimiter), delimiter);
    }
  }
  return std::nullopt;
}

Table::Table(const Document& document, std::vector<CellRow> rows, char delimiter) : header_line_(rows.front().line) {
  check_quotes(document, delimiter);
  const std::vector<std::string> header = rows.front().cells;
  std::ranges::transform(header, std::back_inserter(headings_), heading_of);
  const auto is_blank = [](const std::string& cell) { return trimmed(cell, "-: ").empty(); }; // or Markdown's rule
  for (CellRow& row : rows) {
    if (row.cells == header || std::ranges::all_of(row.cells, is_blank) || row.cells.front().starts_with('#')) {
      continue;
    }
    if (row.cells.size() > header.size() &&
        !std::all_of(row.cells.begin() + std::ssize(header), row.cells.end(), is_blank)) {
      throw InputError("{}: this row has {} cells, and the header {}; put a cell that holds '{}' in quotation marks",
                       document.place(row.line), row.cells.size(), header.size(), delimiter);
    }
    row.cells.resize(header.size());
    for (std::string& cell : row.cells) {
      if (cell.size() <= 4 &&
          is_one_of(lower(cell), {"na", "n/a", "#n/a", "nan", "-"})) { // how R, pandas and people leave one empty
        cell.clear();
      }
    }
    rows_.push_back(std::move(row));
  }
  find_decimal_mark(delimiter);
}

/// "0,25" and "1.5e-6" settle it, and "1,250" does not.
void Table::find_decimal_mark(char delimiter) {
  std::string seen;
  for (std::size_t index = 0; index < headings_.size(); ++index) {
    for (const CellRow& row : rows_) {
      const std::string_view numeral = same_name(headings_[index], "gpus") ? "" : numeral_of(row.cells[index]);
      const std::size_t last = numeral.find_last_of(".,");
      if (last != std::string_view::npos && numeral.find(numeral[last]) == last &&
          !is_grouped(numeral, numeral[last]) && seen.find(numeral[last]) == std::string::npos) {
        seen += numeral[last];
      }
    }
  }
  if (seen.size() == 1) {
    decimal_mark_ = seen.front();
  } else if (seen.empty() && delimiter == ';') { // spreadsheets choose it because the comma is taken
    const auto has_comma = [](const CellRow& row) {
      return std::ranges::any_of(row.cells, [](const std::string& cell) { return contains(numeral_of(cell), ","); });
    };
    decimal_mark_ = std::ranges::any_of(rows_, has_comma) ? ',' : '.';
  }
}

std::optional<std::size_t> Table::column(std::string_view heading) const {
  const auto found = std::ranges::find_if(headings_, [&](const std::string& each) { return same_name(each, heading); });
  return found != headings_.end() ? std::optional<std::size_t>(found - headings_.begin()) : std::nullopt;
}

std::string Table::cell(const CellRow& row, std::string_view heading) const {
  const std::optional<std::size_t> index = column(heading);
  return index ? row.cells[*index] : "";
}

std::string Table::plain_number(const std::string& cell) const {
  const std::string text = boost::replace_all_copy(cell, "\u202F", " "); // French thousands
  std::string numeral(numeral_of(text));
  const std::string rest = text.substr(numeral.size());
  if (!decimal_mark_ && std::ranges::count(numeral, ',') == 1 && is_grouped(numeral, ',')) {
    throw InputError("the comma in '{}' may mark decimals or thousands; write the number without it", cell);
  }
  for (const char mark : {',', '.', ' ', '\''}) {
    const std::size_t end = std::min(numeral.find_first_not_of(std::string(digits) + mark), numeral.size());
    if (mark != decimal_mark_.value_or('.') && end > 0 && is_grouped(std::string_view(numeral).substr(0, end), mark)) {
      numeral.erase(std::remove(numeral.begin(), numeral.begin() + static_cast<std::ptrdiff_t>(end), mark),
                    numeral.begin() + static_cast<std::ptrdiff_t>(end));
      break;
    }
  }
  if (decimal_mark_ != '.' && std::ranges::count(numeral, ',') == 1) {
    std::ranges::replace(numeral, ',', '.');
  }
  const std::size_t point = numeral.find('.');
  if (rest.empty() && point > 0 && point != std::string::npos &&
      numeral.find_first_not_of('0', point + 1) == std::string::npos) {
    numeral.erase(point); // "2.0" is how pandas writes 2 in a column with gaps
  }
  return numeral + rest;
}

} // namespace fabricast::measuring
