#pragma once

#include "workloads/traces/builder.hpp"

namespace fabricast::traces {

/// One statement of a rank in a GOAL schedule.
struct GoalTask {
  enum class Kind : std::uint8_t { send, receive, calc };

  /// Another task, by index, and whether its end is meant or only its start.
  using Link = std::pair<std::uint32_t, bool>;

  Kind kind = Kind::calc;
  std::uint32_t line = 0;
  Rank peer = 0;
  std::int32_t tag = 0;
  std::int32_t core = 0;
  std::int64_t amount = 0; // bytes, or the nanoseconds of a calc
  std::vector<Link> needs;
};

/// Lays a rank's graph of tasks out on lanes, so that each task starts as soon as those that it needs allow.
void add_goal_tasks(std::vector<GoalTask> tasks, Builder& builder, Rank rank);

} // namespace fabricast::traces
