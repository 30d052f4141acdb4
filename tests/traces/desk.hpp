#pragma once

#include <map>
#include <vector>

#include "tests/support.hpp"
#include "tests/tools/scratch.hpp"
#include "tools/trace_replay.hpp"

namespace fabricast::test {

/// Hosts of 1 Gflop/s on one switch. A lone message takes 2 us, and 1 ms for each megabyte.
inline const std::string on_star = " --platform star.xml --hostfile star.hosts";

/// A scratch folder that holds that platform.
class Desk : public Scratch {
public:
  Desk();

  Replay replay(const std::string& arguments) const;
  /// Of the text as a trace, on the star.
  Seconds time_of(const std::string& trace) const;
  /// What the command says as it ends with status 2.
  std::string complaint(const std::string& arguments) const;
  /// What stock SMPI predicts on the star, with its TCP corrections off.
  Seconds smpi_time(const std::string& index, int ranks, const std::string& settings = "") const;
};

/// A whole trace in our own format, from the lines of each rank. Those of rank 0 start at line 4.
std::string native(const std::vector<std::string>& ranks);

const ActivityTime& activity(const Replay& replay, const std::string& name);

/// Messages and bytes, by pair of ranks.
using Matrix = std::map<std::pair<Rank, Rank>, std::pair<std::int64_t, Bytes>>;
Matrix matrix_of(const Replay& replay);

/// The samples that are kept beside the source tree; empty if there are none.
std::filesystem::path samples_folder();

} // namespace fabricast::test
