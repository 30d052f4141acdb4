#pragma once

#include <string>
#include <vector>

namespace fabricast::lessons {

/// The kinds of quantity that a lesson can print or chart.
std::vector<std::string> unit_names();

/// Three digits and a unit, from base units. A whole plain number keeps all its digits.
std::string figure_text(double value, std::string_view unit = "number");

} // namespace fabricast::lessons
