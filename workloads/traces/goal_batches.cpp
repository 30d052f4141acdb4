#include "workloads/traces/goal_batches.hpp"

#include <memory_resource>
#include <unordered_map>

#include <boost/range/irange.hpp>

#include "sim/containers/probing_table.hpp"

namespace fabricast::traces {
namespace {

using Link = GoalLinks::Link;

/// What the messages of a batch have in common.
struct Likeness {
  std::span<const Link> needs, needed_by;

  bool operator==(const Likeness& other) const {
    return std::ranges::equal(needs, other.needs) && std::ranges::equal(needed_by, other.needed_by);
  }
};

struct HashLikeness {
  std::size_t operator()(const Likeness& likeness) const {
    std::uint64_t hash = likeness.needs.size();
    for (const std::span<const Link> links : {likeness.needs, likeness.needed_by}) {
      for (const auto& [task, its_end] : links) {
        hash = mix(hash) + 2 * std::uint64_t{task} + (its_end ? 1 : 0);
      }
    }
    return hash;
  }
};

/// For each task, the one that stands for its batch.
std::vector<std::uint32_t> find_leaders(std::span<const GoalTask> tasks, const GoalLinks& links) {
  std::pmr::monotonic_buffer_resource memory;
  std::pmr::unordered_map<Likeness, std::uint32_t, HashLikeness> first_like(tasks.size(), &memory);
  std::vector<std::uint32_t> leaders(tasks.size());
  std::iota(leaders.begin(), leaders.end(), 0);
  std::vector<std::uint32_t> unneeded;
  for (std::uint32_t task = 0; task < tasks.size(); ++task) {
    if (tasks[task].kind == GoalTask::Kind::calc) {
      continue;
    }
    if (links.needed_by[task].empty()) {
      unneeded.push_back(task);
      continue;
    }
    const auto [first, is_new] = first_like.try_emplace({links.needs[task], links.needed_by[task]}, task);
    leaders[task] = first->second;
    if (is_new) { // those that nothing needs may join it
      first_like.try_emplace({links.needs[task], {}}, task);
    }
  }
  for (const std::uint32_t task : unneeded) {
    leaders[task] = first_like.try_emplace({links.needs[task], {}}, task).first->second;
  }
  return leaders;
}

} // namespace

GoalLinks::GoalLinks(std::size_t count, std::span<const Dependency> dependencies)
    : needs(count, dependencies,
            [](const Dependency& each) { return std::pair(each.waiter, Link(each.awaited, each.its_end)); }),
      needed_by(count, dependencies,
                [](const Dependency& each) { return std::pair(each.awaited, Link(each.waiter, each.its_end)); }) {}

GoalBatches::GoalBatches(std::span<const GoalTask> all, std::span<const Dependency> dependencies)
    : among_tasks(all.size(), dependencies) {
  const std::vector<std::uint32_t> leaders = find_leaders(all, among_tasks);
  std::vector<std::uint32_t> batch_led_by(all.size());
  std::vector<std::uint32_t> leader_of_batch;
  for (std::uint32_t task = 0; task < all.size(); ++task) {
    if (leaders[task] == task) {
      batch_led_by[task] = leader_of_batch.size();
      leader_of_batch.push_back(task);
    }
  }
  std::vector<Dependency> between;
  for (std::uint32_t batch = 0; batch < leader_of_batch.size(); ++batch) {
    for (const auto& [task, its_end] : among_tasks.needs[leader_of_batch[batch]]) {
      between.push_back({batch, batch_led_by[leaders[task]], its_end});
    }
  }
  among_batches = {leader_of_batch.size(), between};
  tasks = {leader_of_batch.size(), boost::irange<std::uint32_t>(all.size()),
           [&](std::uint32_t task) { return std::pair(batch_led_by[leaders[task]], task); }};
}

} // namespace fabricast::traces
