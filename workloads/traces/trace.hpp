#pragma once

#include "workloads/traces/region.hpp"
#include "workloads/workload.hpp"

namespace fabricast::traces {

/// What a trace says about the run as a whole.
struct Header {
  std::optional<Device> buffers;
  bool stages_on_host = false;
  std::string workload; // that it was generated from, if any
  Options options;      // of that workload
  std::optional<Loop> loop;
  std::optional<double> samples_reach; // see Samples
};

struct Trace {
  std::string format; // native, simgrid, goal or otf2
  Header header;
  std::vector<Recording> parts; // one, or the shorter and the longer sample

  Rank ranks() const { return static_cast<Rank>(parts.front().ranks.size()); }
};

/// Reads a file of any format, or the folder that the recorder or Score-P wrote. Throws InputError.
Trace read_trace(const std::string& path, const Region& region = {});

} // namespace fabricast::traces
