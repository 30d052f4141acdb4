#pragma once

#include <filesystem>

#include "workloads/traces/lines.hpp"
#include "workloads/traces/trace.hpp"

// The text readers take a file that stands before its first line.

namespace fabricast::traces {

inline constexpr std::string_view native_magic = "fabricast-trace";
inline constexpr int native_version = 1;

Trace read_native(Lines& lines, const Region& region);
/// The recorder's folder, with a file for each rank.
Trace read_native_folder(const std::string& folder, const Region& region);
/// A rank's file there, or else its gzipped form.
std::string native_rank_file(const std::string& folder, Rank rank);

/// Whether a line is "RANK ACTION ...".
bool is_simgrid_action(Words words);
Recording read_simgrid_actions(Lines& lines, const Region& region);
Recording read_simgrid_index(Lines& lines, const Region& region);
/// The file that a line of an index names; empty if there is none.
std::string find_listed_file(const std::filesystem::path& index, const std::filesystem::path& listed);

Recording read_goal(Lines& lines, const Region& region);

Recording read_otf2(const std::string& anchor, const Region& region);

} // namespace fabricast::traces
