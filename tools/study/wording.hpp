#pragma once

#include <string>
#include <vector>

#include "sim/units.hpp"

namespace fabricast::study {

inline std::string duration_text(Seconds time) {
  return format_quantity(time, Dimension::time);
}

/// "1,250,000 USD"
std::string cost_text(double cost, const std::string& currency);

/// "a, b and c", or beyond `most` of them "a, b and 5 more".
std::string listed(std::vector<std::string> names, std::size_t most = 3);

/// After an empty line, each sentence on lines of its own; nothing if there are none.
std::string paragraphs(const std::vector<std::string>& sentences);

} // namespace fabricast::study
