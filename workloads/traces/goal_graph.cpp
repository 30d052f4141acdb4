#include "workloads/traces/goal_graph.hpp"

#include <algorithm>
#include <queue>

#include "sim/errors.hpp"
#include "workloads/traces/goal_batches.hpp"

namespace fabricast::traces {
namespace {

using Link = GoalLinks::Link;

constexpr std::size_t most_remembered = 32; // keeps the search for an idle lane short
constexpr double seconds_per_nanosecond = 1e-9;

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

/// Where and when a batch runs.
struct Slot {
  std::size_t unplaced_needs = 0;
  std::vector<IdleLane> idle_lanes;                              // by the time that it may start
  std::vector<std::pair<Channel*, std::int64_t>> signals_needed; // how many must have come on each
  int lane = 0;
  std::size_t turn = 0; // rises along a lane
};

class LaneLayout {
public:
  LaneLayout(std::span<const GoalTask> tasks, std::span<const Dependency> dependencies, Builder& builder, Rank rank)
      : tasks_(tasks),
        batches_(tasks, dependencies),
        links_(batches_.among_batches),
        slots_(batches_.tasks.size()),
        builder_(builder),
        calls_(builder.rank(rank)),
        rank_(rank) {
    // A result's phases describe lane 0, so it is kept for the calcs if there are any.
    if (std::ranges::count(tasks_, GoalTask::Kind::calc, &GoalTask::kind) > 0) {
      last_batches_.push_back(unused);
    }
  }

  void lay_out() {
    const std::vector<std::uint32_t> order = place_all();
    unneeded_.resize(last_batches_.size());
    for (const std::uint32_t batch : order) {
      emit(batch);
    }
    for (int lane = 0; lane < std::ssize(unneeded_); ++lane) {
      if (!unneeded_[lane].empty()) {
        calls_.use_lane(lane);
        calls_.begin(first_task(last_batches_[lane]).line, Activity::wait);
        calls_.wait(unneeded_[lane]);
      }
    }
    builder_.recording().lanes_race |= last_batches_.size() > 1;
  }

private:
  static constexpr std::uint32_t unused = std::numeric_limits<std::uint32_t>::max();

  const GoalTask& first_task(std::uint32_t batch) const { return tasks_[batches_.tasks[batch].front()]; }
  bool computes(std::uint32_t batch) const { return first_task(batch).kind == GoalTask::Kind::calc; }

  /// Returns the batches, each after those that it needs.
  std::vector<std::uint32_t> place_all() {
    std::priority_queue<std::uint32_t, std::vector<std::uint32_t>, std::greater<>> ready;
    for (std::uint32_t batch = 0; batch < slots_.size(); ++batch) {
      slots_[batch].unplaced_needs = links_.needs[batch].size();
      if (links_.needs[batch].empty()) {
        ready.push(batch);
      }
    }
    std::vector<std::uint32_t> order;
    while (!ready.empty()) {
      const std::uint32_t batch = ready.top();
      ready.pop();
      slots_[batch].turn = order.size();
      order.push_back(batch);
      is_side_branch(batch) ? place_side_branch(batch) : place(batch);
      for (const auto& [next, its_end] : links_.needed_by[batch]) {
        if (--slots_[next].unplaced_needs == 0) {
          ready.push(next);
        }
      }
    }
    const auto stuck = std::ranges::find_if(slots_, [](const Slot& slot) { return slot.unplaced_needs > 0; });
    if (stuck != slots_.end()) {
      throw InputError("deadlock: the statement of rank {} at line {} waits on a circle of dependencies", rank_,
                       first_task(stuck - slots_.begin()).line);
    }
    return order;
  }

  int new_lane() {
    last_batches_.emplace_back();
    return static_cast<int>(last_batches_.size()) - 1;
  }

  /// On a lane that is sure to be idle when the batch may start, as those that it needs have handed down.
  void place(std::uint32_t batch) {
    Slot& slot = slots_[batch];
    std::vector<IdleLane> idle = std::move(slot.idle_lanes);
    if (computes(batch)) {
      idle.push_back({0, unused});
    }
    std::erase_if(idle, [this](const IdleLane& each) { return last_batches_[each.lane] != each.last_batch; });
    std::ranges::sort(idle, {}, &IdleLane::lane);
    idle.erase(std::unique(idle.begin(), idle.end(), [](auto& one, auto& other) { return one.lane == other.lane; }),
               idle.end());
    if (idle.empty()) {
      slot.lane = new_lane();
    } else {
      const auto taken = computes(batch) ? idle.begin() : idle.end() - 1;
      slot.lane = taken->lane;
      idle.erase(taken);
    }
    last_batches_[slot.lane] = batch;
    idle.resize(std::min(idle.size(), most_remembered));
    const bool holds_lane = computes(batch) || links_.end_is_needed(batch);
    for (const auto& [next, its_end] : links_.needed_by[batch]) {
      std::vector<IdleLane>& inherited = slots_[next].idle_lanes;
      inherited.insert(inherited.end(), idle.begin(), idle.end());
      if (its_end || !holds_lane) {
        inherited.push_back({slot.lane, batch});
      }
    }
  }

  /// Whether each thing that `earlier` needs comes, on its lane, no later than one that `batch` needs.
  bool starts_after(std::uint32_t batch, std::uint32_t earlier) const {
    const std::span<const Link> needs = links_.needs[batch];
    const auto is_passed = [&](const Link& before) {
      return std::ranges::any_of(needs.last(std::min(needs.size(), most_remembered)), [&](const Link& after) {
        const Slot& one = slots_[before.first];
        const Slot& other = slots_[after.first];
        return one.lane == other.lane && std::pair(one.turn, before.second) <= std::pair(other.turn, after.second);
      });
    };
    return std::ranges::all_of(links_.needs[earlier], is_passed);
  }

  /// Whether it is messages that nothing needs, beside other work that goes on.
  bool is_side_branch(std::uint32_t batch) const {
    const auto has_other_waiters = [this](const Link& need) { return links_.needed_by[need.first].size() > 1; };
    return links_.needed_by[batch].empty() && !computes(batch) &&
           std::ranges::any_of(links_.needs[batch], has_other_waiters);
  }

  /// It would hand no lane down, so side branches share lanes among themselves.
  void place_side_branch(std::uint32_t batch) {
    const auto earlier = std::ranges::find_if(side_branches_, [&](auto each) { return starts_after(batch, each); });
    if (earlier != side_branches_.end()) {
      slots_[batch].lane = slots_[*earlier].lane;
      side_branches_.erase(earlier);
    } else {
      slots_[batch].lane = new_lane();
    }
    last_batches_[slots_[batch].lane] = batch;
    side_branches_.insert(side_branches_.begin(), batch);
    side_branches_.resize(std::min(side_branches_.size(), most_remembered));
  }

  void signal(std::uint32_t batch, bool at_end) {
    const int lane = slots_[batch].lane;
    for (const auto& [next, its_end] : links_.needed_by[batch]) {
      if (its_end == at_end && slots_[next].lane != lane) {
        const auto [entry, is_new] = channels_.try_emplace({lane, slots_[next].lane});
        Channel& channel = entry->second;
        channel.number = is_new ? calls_.new_channel() : channel.number;
        calls_.add(op::Signal{channel.number});
        slots_[next].signals_needed.emplace_back(&channel, ++channel.sent);
      }
    }
  }

  Ticket post(const GoalTask& task) {
    const bool sends = task.kind == GoalTask::Kind::send;
    calls_.begin(task.line, sends ? Activity::send : Activity::receive);
    return sends ? calls_.send({task.peer, task.amount, task.tag}, builder_.world(rank_))
                 : calls_.receive({task.peer, task.tag}, builder_.world(rank_));
  }

  void emit(std::uint32_t batch) {
    const Slot& slot = slots_[batch];
    const GoalTask& first = first_task(batch);
    calls_.use_lane(slot.lane);
    calls_.begin(first.line, Activity::wait);
    for (const auto& [channel, needed] : slot.signals_needed) {
      for (; channel->taken < needed; ++channel->taken) {
        calls_.add(op::Await{channel->number});
      }
    }
    if (computes(batch)) {
      signal(batch, false);
      calls_.begin(first.line, Activity::compute);
      calls_.add(op::Delay{first.amount * seconds_per_nanosecond, first.core});
    } else {
      needed_.clear();
      for (const std::uint32_t task : batches_.tasks[batch]) {
        (batches_.among_tasks.end_is_needed(task) ? needed_ : unneeded_[slot.lane]).push_back(post(tasks_[task]));
      }
      signal(batch, false);
      if (!needed_.empty()) {
        calls_.wait(needed_);
      }
    }
    signal(batch, true);
  }

  std::span<const GoalTask> tasks_;
  GoalBatches batches_;
  const GoalLinks& links_;
  std::vector<Slot> slots_; // by batch
  Builder& builder_;
  RankBuilder& calls_;
  Rank rank_;
  std::vector<std::uint32_t> last_batches_;   // by lane
  std::vector<std::uint32_t> side_branches_;  // the last on each of their lanes, latest first
  std::vector<Ticket> needed_;                // of the batch at hand
  std::vector<std::vector<Ticket>> unneeded_; // by lane, which waits for them at its end
  std::map<std::pair<int, int>, Channel> channels_;
};

} // namespace

void add_goal_tasks(std::span<const GoalTask> tasks, std::span<const Dependency> dependencies, Builder& builder,
                    Rank rank) {
  LaneLayout(tasks, dependencies, builder, rank).lay_out();
}

} // namespace fabricast::traces
