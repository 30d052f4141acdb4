#pragma once

#include "tools/job.hpp"

namespace fabricast {

struct WrittenTrace {
  std::string format;
  std::vector<std::string> files; // the first is the one to replay
  int ranks = 0;
  std::string smpirun; // the command for a SimGrid trace
};

const Parameter& trace_format_parameter();

/// Writes the job's workload, planned for its platform, to `path`. Throws InputError.
WrittenTrace write_trace(Job job, const std::string& path);

} // namespace fabricast
