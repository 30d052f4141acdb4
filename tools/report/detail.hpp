#pragma once

#include <cstdio>
#include <string>

#include "tools/report/timeline.hpp"
#include "tools/report/traffic_matrix.hpp"

namespace fabricast::report {

/// How a watched replay ended.
struct Ending {
  const Allocation& allocation;
  const Outcome& outcome;
  const std::vector<Stretch>& critical_path;
};

/// What a page shows of a run beyond its result, gathered so that its size does not grow with the job's.
struct Detail {
  static constexpr std::size_t most_pieces = 1 << 16;

  explicit Detail(const Allocation& allocation) : timeline(allocation.ranks(), 1, most_pieces), traffic(allocation) {}

  Timeline timeline;
  Profile profile;
  TrafficMatrix traffic;
};

/// `Detail` in web/documents.d.ts.
std::string as_json(const Detail& detail, const Ending& ending);

/// In the Trace Event Format, which Perfetto opens: a process for each node, and a thread for each lane.
void write_perfetto(const Timeline& timeline, const Ending& ending, FILE* stream);

} // namespace fabricast::report
