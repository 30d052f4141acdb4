#pragma once

#include <map>
#include <string>
#include <vector>

#include "tools/job.hpp"

namespace fabricast {

/// One time taken on a real machine, with the job that does the same thing.
struct Measurement {
  Job job;                      // it names no workload if there is a trace
  std::string trace;            // the path of a recorded one
  std::string field = "time_s"; // of the result: `time_s`, or a figure such as `lu_time_s`
  Seconds measured_s = 0;
  int line = 0;
  std::map<std::string, Seconds> carried; // a run table's other columns that end in `_s`
};

/// What one run table or log holds.
struct MeasurementFile {
  std::string path;
  std::string kind; // "run table", "osu_latency", ...
  bool is_run_table = false;
  std::vector<Measurement> measurements;
  std::vector<std::string> left_out; // a sentence on each part that could not be used
};

/// Reads run tables and logs, or folders of them. `given` holds the options and settings of the command; each
/// measurement's job has those, under what its own file says. Throws InputError.
std::vector<MeasurementFile> read_measurements(const std::vector<std::string>& paths, const Job& given);

} // namespace fabricast
