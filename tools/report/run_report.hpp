#pragma once

#include <filesystem>
#include <optional>

#include "tools/series.hpp"
#include "tools/trace_replay.hpp"

namespace fabricast {

/// The files to write about a prediction. Their paths are checked before it starts.
struct RunFiles {
  std::optional<std::filesystem::path> report;   // an HTML page
  std::optional<std::filesystem::path> timeline; // JSON for Perfetto; a series has none
  std::vector<std::string> words;                // see Page; if there are none, the job gives them
};

/// As `run`, `run_series` and `replay_trace`, and then they write the files, all or none.
Result run_and_report(const Job& job, const RunFiles& files, const ReplayObservers& observers = {});
Series run_series_and_report(const Job& job, const RunFiles& files, const ReplayObservers& observers = {});
Replay replay_and_report(const std::string& path, const Job& job, bool with_summary, const RunFiles& files,
                         const ReplayObservers& observers = {});

} // namespace fabricast
