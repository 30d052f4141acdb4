#include <algorithm>

#include "platforms/import/readers/inventory.hpp"
#include "platforms/import/readers/readers.hpp"

namespace fabricast::importing {
namespace {

/// The first of a name counts: a hybrid processor repeats them for each kind of core.
void read_listing(const Document& document, std::size_t start, std::size_t end, Findings& findings) {
  std::map<std::string_view, std::string_view> fields;
  for (std::size_t line = start; line < end; ++line) {
    const std::string_view text = document.lines()[line];
    if (const std::size_t colon = text.find(':'); colon != std::string_view::npos) {
      fields.try_emplace(trimmed(text.substr(0, colon)), trimmed(text.substr(colon + 1)));
    }
  }
  const auto count = [&](std::string_view name) { return std::min(parse_index(fields[name]).value_or(0), 1 << 14); };
  const Inventory inventory{.place = document.place(start),
                            .cpu_model = std::string(fields["Model name"]),
                            .sockets = count("Socket(s)"),
                            .domains = count("NUMA node(s)"),
                            .cores = count("Socket(s)") * count("Core(s) per socket"),
                            .threads = count("CPU(s)")};
  if (inventory.cores > 0) {
    findings.add_listing(listing_of(inventory, findings), "lscpu");
  }
}

} // namespace

void read_lscpu(const Document& document, Findings& findings) {
  const Views& lines = document.lines();
  const auto is_first = [](std::string_view line) { return Scanner(line).take("Architecture:"); };
  for (auto start = std::ranges::find_if(lines, is_first); start != lines.end();) {
    const auto end = std::find_if(start + 1, lines.end(), is_first);
    read_listing(document, start - lines.begin(), end - lines.begin(), findings);
    start = end;
  }
}

} // namespace fabricast::importing
