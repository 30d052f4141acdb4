#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace fabricast::study {

/// "1,250,000 USD"
std::string cost_text(double cost, const std::string& currency);

/// For the notes on a trace that holds such calls.
std::string unsupported_note(const std::string& trace, const std::map<std::string, std::int64_t>& calls);

/// After an empty line, each sentence on lines of its own; nothing if there are none.
std::string paragraphs(const std::vector<std::string>& sentences);

} // namespace fabricast::study
