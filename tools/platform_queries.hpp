#pragma once

#include <filesystem>
#include <string>

#include "tools/job.hpp"

namespace fabricast {

enum class Format { text, json };

/// These open the job's platform in a worker process, and throw InputError.
std::string list_platforms(Format format);
std::string show_platform(const Job& job, Format format);
std::string show_route(const Job& job, const std::string& from, const std::string& to, Format format);
std::vector<std::string> class_names(const Job& job);

/// What a lone message sees of a route: the least rate and the sum of the latencies.
Link end_to_end(const RouteSummary& route);

struct WrittenExport {
  std::string xml, hostfile; // paths
  Rank ranks = 0;
  std::string smpirun;  // a shell command that lacks only the program to run
  std::string left_out; // a sentence, if the XML is not the whole machine
};

/// Writes the SimGrid platform, and the job's hostfile beside it.
WrittenExport export_platform(const Job& job, const std::filesystem::path& xml);

} // namespace fabricast
