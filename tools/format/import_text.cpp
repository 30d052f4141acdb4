#include "tools/format/import_text.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "tools/format/platform_text.hpp"
#include "tools/format/text.hpp"

namespace fabricast {
namespace {

std::string list(std::string_view title, const std::vector<std::string>& items, std::size_t most_shown) {
  std::string text = items.empty() ? "" : fmt::format("\n{}\n", title);
  for (std::size_t i = 0; i < std::min(items.size(), most_shown); ++i) {
    text += wrapped("  - ", items[i]);
  }
  return text + (items.size() > most_shown ? fmt::format("  - and {} more\n", items.size() - most_shown) : "");
}

std::string gap_text(const ImportGap& gap, std::size_t classes) {
  constexpr std::size_t most_named = 3;
  std::string scope;
  if (!gap.classes.empty() && gap.classes.size() < classes) {
    scope = gap.classes.size() > most_named ? fmt::format(" in {} classes", gap.classes.size())
                                            : fmt::format(" in {}", fmt::join(gap.classes, ", "));
  }
  return wrapped("  - ",
                 fmt::format("{}{}{}: {}", gap.key, gap.value.empty() ? "" : " = " + gap.value, scope, gap.reason)) +
         wrapped("    settled by: ", gap.settled_by);
}

} // namespace

std::string as_text(const ImportedMachine& machine, const std::string& path) {
  constexpr std::size_t most_outputs_shown = 12;
  const PlatformSummary& summary = machine.summary;
  std::string text = fmt::format("Wrote {}: ", path) + inventory_text(summary) +
                     list("Learned", machine.learned, most_outputs_shown) +
                     list("Noted", machine.notes, machine.notes.size()) + "\nAssumed\n";
  for (const ImportGap& gap : machine.assumed) {
    text += gap_text(gap, summary.classes.size());
  }
  return text + wrapped("  - ", "latencies and efficiencies: the catalog's, since no listing shows them") +
         wrapped("    settled by: ", "fabricast calibrate, on benchmark logs or the kit's probe") +
         fmt::format("\nNext: fabricast run fft --platform {} --nodes {}\n", shell_word(path),
                     std::min(2, summary.classes.front().count.value_or(2)));
}

} // namespace fabricast
