#pragma once

#include "workloads/traces/builder.hpp"

namespace fabricast::traces {

/// One statement of a rank in a GOAL schedule.
struct GoalTask {
  enum class Kind : std::uint8_t { send, receive, calc };

  Kind kind = Kind::calc;
  std::uint32_t line = 0;
  Rank peer = 0;
  std::int32_t tag = 0;
  std::int32_t core = 0;
  std::int64_t amount = 0; // bytes, or the nanoseconds of a calc
};

/// `waiter` may start once `awaited` has ended, or else started.
struct Dependency {
  std::uint32_t waiter = 0, awaited = 0;
  bool its_end = true;
};

/// Lays a rank's graph of tasks out on lanes, so that each task starts as soon as those that it needs allow.
void add_goal_tasks(std::span<const GoalTask> tasks, std::span<const Dependency> dependencies, Builder& builder,
                    Rank rank);

} // namespace fabricast::traces
