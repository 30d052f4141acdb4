#pragma once

#include <string>
#include <vector>

#include "platforms/import/import.hpp"
#include "tools/kit.hpp"
#include "tools/platform_queries.hpp"
#include "tools/reference.hpp"
#include "tools/series.hpp"
#include "tools/trace_replay.hpp"
#include "tools/trace_writing.hpp"

namespace fabricast {

/// Rises when a field is removed or changes its meaning; new fields leave it as it is.
inline constexpr int json_format_version = 1;

// Each gives one document with a `format_version`.
std::string as_json(const Job& job);
std::string as_json(const Result& result);
std::string as_json(const Series& series);
std::string as_json(const Replay& replay);
std::string as_json(const WrittenTrace& written);
std::string as_json(const WrittenKit& written);
std::string as_json(const PlatformSummary& summary);
std::string as_json(const std::vector<PlatformSummary>& summaries);
std::string as_json(const ImportedMachine& machine, const std::string& path);
std::string as_json(const RouteSummary& route);
std::string as_json(const SimgridExport& contents);
std::string as_json(const WrittenExport& written);
std::string as_json(const std::vector<ReferenceSection>& sections);
std::string as_json(const std::string& field, const std::string& text);

// These read back what `as_json` wrote.
Job job_from_json(const std::string& text);
Result result_from_json(const std::string& text);
std::vector<Result> results_from_json(const std::string& text);
Replay replay_from_json(const std::string& text);
SimgridExport export_from_json(const std::string& text);

} // namespace fabricast
