#include "tools/format/reference_text.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

namespace fabricast {
namespace {

std::string cell(const std::string& text) {
  return boost::replace_all_copy(text, "|", "\\|");
}

} // namespace

std::string as_text(const std::vector<ReferenceSection>& sections) {
  std::string page =
      "# Reference\n\n"
      "Written by `fabricast reference` from the declarations in the code; change those, not this page.\n\n"
      "Names may be typed in any letter case. Quantities carry a unit, as in `200Gb/s`, `25GB/s`, `4us`, `64KiB` or\n"
      "`20%`; a size without one is in bytes, and a bare `K` or `M` is binary.\n";
  for (const ReferenceSection& section : sections) {
    page += fmt::format("\n## {}\n\n{}\n\n| Name | Default | Values | Meaning |\n|---|---|---|---|\n", section.title,
                        section.introduction);
    for (const Parameter* parameter : section.parameters) {
      page += fmt::format("| `{}{}` | {} | {} | {} |\n", section.prefix, parameter->name, cell(parameter->fallback),
                          cell(parameter->describe_values()), cell(parameter->help));
    }
    std::vector<std::string> figures;
    figures.reserve(section.figures.size());
    for (const Figure& figure : section.figures) {
      figures.push_back(fmt::format("`{}` ({})", figure.name, figure.label));
    }
    if (!figures.empty()) {
      page += fmt::format("\nIts result adds {}.\n", fmt::join(figures, ", "));
    }
  }
  return page;
}

} // namespace fabricast
