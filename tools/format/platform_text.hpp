#pragma once

#include <string>
#include <vector>

#include "tools/platform_queries.hpp"

namespace fabricast {

std::string as_text(const std::vector<PlatformSummary>& summaries);
/// Its nodes, classes, fabrics and partitions.
std::string inventory_text(const PlatformSummary& summary);
std::string as_text(const PlatformSummary& summary);
std::string as_text(const RouteSummary& route);
std::string as_text(const WrittenExport& written);

} // namespace fabricast
