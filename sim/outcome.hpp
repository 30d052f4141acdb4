#pragma once

#include <string>
#include <vector>

#include "sim/cause.hpp"

namespace fabricast {

/// Where the average rank's time goes. The five sum to the run's time.
struct PhaseTimes {
  Seconds compute = 0;
  Seconds packing = 0;
  Seconds copies = 0;  // between host and GPU
  Seconds network = 0; // message overheads, and blocked while the awaited data was under way
  Seconds waiting = 0; // blocked on a peer that was not ready, or idle before its start or after its end
};

struct LinkLoad {
  std::string name;
  Cause kind = Cause::fabric;
  Bytes bytes = 0;
  BytesPerSecond bandwidth = 0;
  double utilisation = 0; // bytes over what it could have carried in the run's time
};

struct AlgorithmUse {
  std::string collective;
  std::string algorithm;
  std::string detail; // under NCCL: "LL128, 4 channels"
};

/// What one replay of a program found.
struct Outcome {
  Seconds time = 0;
  Seconds mark_time = 0;     // see op::Mark
  std::int64_t messages = 0; // between different ranks
  Bytes bytes = 0;           // in those messages
  std::int64_t solves = 0;   // times the network model shared out a link; 0 under the SimGrid solver
  PhaseTimes phases;
  CauseTimes critical_path;             // sums to `time`
  std::vector<LinkLoad> links;          // the busiest first
  std::vector<AlgorithmUse> algorithms; // in the order of first use; a composite one, then its parts
  std::vector<Assumption> assumptions;  // the library's; the allocation has the machine's
};

} // namespace fabricast
