#pragma once

#include <string>
#include <vector>

#include "tools/platform_queries.hpp"
#include "tools/reference.hpp"
#include "tools/series.hpp"

namespace fabricast {

/// Rises when a field is removed or changes its meaning; new fields leave it as it is.
inline constexpr int json_format_version = 1;

// Each gives one document with a `format_version`.
std::string as_json(const Job& job);
std::string as_json(const Result& result);
std::string as_json(const Series& series);
std::string as_json(const PlatformSummary& summary);
std::string as_json(const std::vector<PlatformSummary>& summaries);
std::string as_json(const RouteSummary& route);
std::string as_json(const SimgridExport& contents);
std::string as_json(const WrittenExport& written);
std::string as_json(const std::vector<ReferenceSection>& sections);
std::string as_json(const std::string& field, const std::string& text);

// These read back what `as_json` wrote.
Job job_from_json(const std::string& text);
Result result_from_json(const std::string& text);
std::vector<Result> results_from_json(const std::string& text);
SimgridExport export_from_json(const std::string& text);

} // namespace fabricast
