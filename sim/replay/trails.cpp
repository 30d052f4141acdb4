#include "sim/replay/trails.hpp"

#include <algorithm>

namespace fabricast {
namespace {

constexpr std::size_t smallest_batch = 1 << 14;
constexpr std::size_t batch_per_lane = 4;
constexpr std::size_t batches_kept_whole = 2;

} // namespace

Trails::Trails(Ledgers& ledgers, std::size_t lanes)
    : ledgers_(ledgers), batch_(std::max(smallest_batch, batch_per_lane * lanes)), collect_at_(batch_) {}

void Trails::extend(LedgerId ledger, Rank rank, Seconds time, const CauseTimes& times) {
  StepId& latest = ledgers_.latest_step(ledger);
  steps_.push_back({times, time, latest == none ? 1 : steps_[latest].depth + 1, latest, rank});
  latest = static_cast<StepId>(steps_.size() - 1);
  if (steps_.size() >= collect_at_) {
    collect();
  }
}

std::vector<Stretch> Trails::behind(LedgerId ledger) const {
  std::vector<Stretch> path;
  for (StepId id = ledgers_.latest_step(ledger); id != none; id = steps_[id].before) {
    const Step& step = steps_[id];
    const Step before = step.before == none ? Step{.rank = step.rank} : steps_[step.before];
    Stretch stretch{before.rank, step.rank, before.time, step.time, {}, step.depth - before.depth};
    std::ranges::transform(step.times.seconds, before.times.seconds, stretch.times.seconds.begin(), std::minus());
    stretch.times = with_overhead(stretch.times, step.time - before.time, step.time);
    if (stretch.end > stretch.start || stretch.from != stretch.to) {
      path.push_back(stretch);
    }
  }
  std::ranges::reverse(path);
  return path;
}

std::vector<std::int32_t> Trails::count_followers() const {
  std::vector<std::int32_t> followers(steps_.size());
  ledgers_.for_each_latest_step([&](StepId step) { ++followers[step]; });
  for (std::size_t id = steps_.size(); id-- > 0;) {
    if (followers[id] > 0 && steps_[id].before != none) {
      followers[steps_[id].before] += followers[id];
    }
  }
  return followers;
}

/// A step is worth keeping above all if it is long, and also if many chains share it: one of them may prove critical.
double Trails::weight_of(StepId step, StepId before, std::int32_t followers) const {
  const Seconds length = before == none ? unlimited : steps_[step].time - steps_[before].time;
  return length * length * followers;
}

/// 0 if all that is followed fits. Otherwise twice the median, which halves a chain of equal steps.
double Trails::least_weight_kept(const std::vector<std::int32_t>& followers) const {
  std::vector<double> weights;
  for (StepId id = 0; id < std::ssize(steps_); ++id) {
    if (followers[id] > 0) {
      weights.push_back(weight_of(id, steps_[id].before, followers[id]));
    }
  }
  if (weights.size() <= batches_kept_whole * batch_) {
    return 0;
  }
  const auto median = weights.begin() + std::ssize(weights) / 2;
  std::ranges::nth_element(weights, median);
  return std::max(2 * *median, std::numeric_limits<double>::min());
}

void Trails::collect() {
  const std::vector<std::int32_t> followers = count_followers();
  const double least_weight = least_weight_kept(followers);
  std::vector<bool> is_latest(steps_.size());
  ledgers_.for_each_latest_step([&](StepId step) { is_latest[step] = true; });

  std::vector<StepId> moved_to(steps_.size(), none); // a step that is left out stands for the last one kept before it
  StepId kept = 0;
  for (StepId id = 0; id < std::ssize(followers); ++id) {
    if (followers[id] == 0) {
      continue;
    }
    const StepId before = steps_[id].before == none ? none : moved_to[steps_[id].before];
    if (is_latest[id] || least_weight == 0 || weight_of(id, before, followers[id]) >= least_weight) {
      steps_[kept] = steps_[id];
      steps_[kept].before = before;
      moved_to[id] = kept++;
    } else {
      moved_to[id] = before;
    }
  }
  steps_.resize(kept);
  ledgers_.for_each_latest_step([&](StepId& step) { step = moved_to[step]; });
  collect_at_ = steps_.size() + std::max(batch_, steps_.size() / 4);
}

} // namespace fabricast
