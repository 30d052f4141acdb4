#include "workloads/traces/goal_graph.hpp"

#include <algorithm>
#include <queue>

#include "sim/errors.hpp"

namespace fabricast::traces {
namespace {

using Link = GoalTask::Link;

constexpr std::size_t most_idle_lanes_remembered = 32;
constexpr double seconds_per_nanosecond = 1e-9;

void sort_and_unique(std::vector<Link>& links) {
  std::sort(links.begin(), links.end());
  links.erase(std::unique(links.begin(), links.end()), links.end());
}

/// A lane that has nothing left to do, unless a later batch than `last_batch` has taken it since.
struct IdleLane {
  int lane = 0;
  std::uint32_t last_batch = 0;
};

/// The signals from one lane to another. They come in order, so one channel serves them all.
struct Channel {
  std::int32_t number = 0;
  std::int64_t sent = 0, taken = 0;
};

/// A calc, or messages that need the same tasks and are needed by the same. A lane posts them and waits for them all.
struct Batch {
  std::vector<std::uint32_t> tasks;
  std::vector<Link> needs, needed_by; // other batches
  std::size_t unplaced_needs = 0;
  std::vector<IdleLane> idle_lanes;                              // by the time that it may start
  std::vector<std::pair<Channel*, std::int64_t>> signals_needed; // how many must have come on each
  int lane = 0;
};

std::vector<Batch> form_batches(std::vector<GoalTask>& tasks) {
  std::vector<std::vector<Link>> needed_by(tasks.size());
  for (std::uint32_t index = 0; index < tasks.size(); ++index) {
    sort_and_unique(tasks[index].needs);
    for (const auto& [other, its_end] : tasks[index].needs) {
      needed_by[other].emplace_back(index, its_end);
    }
  }
  std::vector<Batch> batches;
  std::vector<std::uint32_t> batch_of(tasks.size());
  std::map<std::pair<std::vector<Link>, std::vector<Link>>, std::uint32_t> alike;
  for (std::uint32_t index = 0; index < tasks.size(); ++index) {
    const auto fresh = static_cast<std::uint32_t>(batches.size());
    batch_of[index] = tasks[index].kind == GoalTask::Kind::calc
                          ? fresh
                          : alike.try_emplace({tasks[index].needs, std::move(needed_by[index])}, fresh).first->second;
    batches.resize(std::max<std::size_t>(batches.size(), batch_of[index] + 1));
    batches[batch_of[index]].tasks.push_back(index);
  }
  for (std::uint32_t index = 0; index < batches.size(); ++index) {
    Batch& batch = batches[index];
    for (const auto& [task, its_end] : tasks[batch.tasks.front()].needs) {
      batch.needs.emplace_back(batch_of[task], its_end);
    }
    sort_and_unique(batch.needs);
    batch.unplaced_needs = batch.needs.size();
    for (const auto& [other, its_end] : batch.needs) {
      batches[other].needed_by.emplace_back(index, its_end);
    }
  }
  return batches;
}

class LaneLayout {
public:
  LaneLayout(std::vector<GoalTask> tasks, Builder& builder, Rank rank)
      : tasks_(std::move(tasks)), batches_(form_batches(tasks_)), builder_(builder), rank_(rank) {
    // A result's phases describe lane 0, so it is kept for the calcs if there are any.
    if (std::ranges::count(tasks_, GoalTask::Kind::calc, &GoalTask::kind) > 0) {
      last_batches_.push_back(unused);
    }
  }

  void lay_out() {
    std::priority_queue<std::uint32_t, std::vector<std::uint32_t>, std::greater<>> ready;
    for (std::uint32_t index = 0; index < batches_.size(); ++index) {
      if (batches_[index].needs.empty()) {
        ready.push(index);
      }
    }
    std::vector<std::uint32_t> order;
    while (!ready.empty()) {
      const std::uint32_t index = ready.top();
      ready.pop();
      place(index);
      order.push_back(index);
      for (const auto& [next, its_end] : batches_[index].needed_by) {
        if (--batches_[next].unplaced_needs == 0) {
          ready.push(next);
        }
      }
    }
    const auto stuck = std::ranges::find_if(batches_, [](const Batch& batch) { return batch.unplaced_needs > 0; });
    if (stuck != batches_.end()) {
      throw InputError("deadlock: the statement of rank {} at line {} waits on a circle of dependencies", rank_,
                       tasks_[stuck->tasks.front()].line);
    }
    for (const std::uint32_t index : order) {
      emit(batches_[index]);
    }
    builder_.recording().lanes_race |= last_batches_.size() > 1;
  }

private:
  static constexpr std::uint32_t unused = std::numeric_limits<std::uint32_t>::max();

  void place(std::uint32_t index) {
    Batch& batch = batches_[index];
    const bool computes = tasks_[batch.tasks.front()].kind == GoalTask::Kind::calc;
    std::vector<IdleLane> idle = std::move(batch.idle_lanes);
    if (computes) {
      idle.push_back({0, unused});
    }
    std::erase_if(idle, [this](const IdleLane& each) { return last_batches_[each.lane] != each.last_batch; });
    std::ranges::sort(idle, {}, &IdleLane::lane);
    idle.erase(std::unique(idle.begin(), idle.end(), [](auto& one, auto& other) { return one.lane == other.lane; }),
               idle.end());
    if (idle.empty()) {
      batch.lane = static_cast<int>(last_batches_.size());
      last_batches_.emplace_back();
    } else {
      const auto taken = computes ? idle.begin() : idle.end() - 1;
      batch.lane = taken->lane;
      idle.erase(taken);
    }
    last_batches_[batch.lane] = index;
    idle.resize(std::min(idle.size(), most_idle_lanes_remembered));
    for (const auto& [next, its_end] : batch.needed_by) {
      std::vector<IdleLane>& inherited = batches_[next].idle_lanes;
      inherited.insert(inherited.end(), idle.begin(), idle.end());
      if (its_end) {
        inherited.push_back({batch.lane, index});
      }
    }
  }

  void signal(const Batch& batch, bool at_end) {
    RankBuilder& calls = builder_.rank(rank_);
    for (const auto& [next, its_end] : batch.needed_by) {
      if (its_end == at_end && batches_[next].lane != batch.lane) {
        const auto [entry, is_new] = channels_.try_emplace({batch.lane, batches_[next].lane});
        Channel& channel = entry->second;
        channel.number = is_new ? calls.new_channel() : channel.number;
        calls.add(op::Signal{channel.number});
        batches_[next].signals_needed.emplace_back(&channel, ++channel.sent);
      }
    }
  }

  void emit(const Batch& batch) {
    RankBuilder& calls = builder_.rank(rank_);
    calls.use_lane(batch.lane);
    calls.begin(tasks_[batch.tasks.front()].line, Activity::wait);
    for (const auto& [channel, needed] : batch.signals_needed) {
      for (; channel->taken < needed; ++channel->taken) {
        calls.add(op::Await{channel->number});
      }
    }
    std::vector<Ticket> tickets;
    for (const std::uint32_t index : batch.tasks) {
      if (const GoalTask& task = tasks_[index]; task.kind == GoalTask::Kind::send) {
        calls.begin(task.line, Activity::send);
        tickets.push_back(calls.send({task.peer, task.amount, task.tag}, builder_.world(rank_)));
      } else if (task.kind == GoalTask::Kind::receive) {
        calls.begin(task.line, Activity::receive);
        tickets.push_back(calls.receive({task.peer, task.tag}, builder_.world(rank_)));
      }
    }
    signal(batch, false);
    if (tickets.empty()) {
      const GoalTask& calc = tasks_[batch.tasks.front()];
      calls.begin(calc.line, Activity::compute);
      calls.add(op::Delay{calc.amount * seconds_per_nanosecond, calc.core});
    } else {
      calls.wait(tickets);
    }
    signal(batch, true);
  }

  std::vector<GoalTask> tasks_;
  std::vector<Batch> batches_;
  Builder& builder_;
  Rank rank_;
  std::vector<std::uint32_t> last_batches_; // by lane
  std::map<std::pair<int, int>, Channel> channels_;
};

} // namespace

void add_goal_tasks(std::vector<GoalTask> tasks, Builder& builder, Rank rank) {
  LaneLayout(std::move(tasks), builder, rank).lay_out();
}

} // namespace fabricast::traces
