#pragma once

#include <map>
#include <string>

#include "workloads/workload.hpp"

namespace fabricast::test {

using Words = std::map<std::string, std::string>;

std::unique_ptr<Plan> plan_of(const std::string& workload, const Words& options, const Resources& resources);

/// What a program does in all, counted from its streams with no simulation.
struct Tally {
  std::int64_t operations = 0;
  std::int64_t messages = 0; // sends, and the blocks of all-to-alls that are not empty
  Bytes bytes = 0;           // in those
  double flops = 0;
  double lu_flops = 0; // before the mark
  double host_flops = 0;
  Seconds delays = 0;
  Bytes copied_bytes = 0;
  double packed_bytes = 0;
  std::int64_t broadcast_messages = 0; // one for each rank but the root
  Bytes broadcast_bytes = 0;
};

/// Also checks that sends match receives, that the members of each communicator make the same calls, and that every
/// signal is awaited.
Tally tally_of(const Program& program);

/// What follows `option` at the end of a refusal.
std::string suggested(const std::string& message, const std::string& option);

} // namespace fabricast::test
