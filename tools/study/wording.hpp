#pragma once

#include <string>
#include <vector>

namespace fabricast::study {

/// "1,250,000 USD"
std::string cost_text(double cost, const std::string& currency);

/// After an empty line, each sentence on lines of its own; nothing if there are none.
std::string paragraphs(const std::vector<std::string>& sentences);

} // namespace fabricast::study
