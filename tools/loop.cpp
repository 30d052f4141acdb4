#include "tools/loop.hpp"

#include <algorithm>
#include <cmath>

#include "tools/seeds.hpp"

namespace fabricast {
namespace {

/// Adds the times of `part`, times `weight`, to `sum`.
void add_times(const Outcome& part, double weight, Outcome& sum) {
  sum.time += weight * part.time;
  sum.mark_time += weight * part.mark_time;
  for (const auto& [name, phase] : phase_members) {
    sum.phases.*phase += weight * part.phases.*phase;
  }
  for (std::size_t cause = 0; cause < cause_names.size(); ++cause) {
    sum.critical_path.seconds[cause] += weight * part.critical_path.seconds[cause];
  }
}

/// A late start is paid once, however long the loop. Ranks spend it waiting, or else blocked on the network.
void drop_skew(Outcome& outcome) {
  Seconds left = std::exchange(outcome.critical_path[Cause::skew], 0);
  outcome.time -= left;
  for (auto member = std::rbegin(phase_members); member != std::rend(phase_members); ++member) {
    Seconds& phase = outcome.phases.*member->second;
    const Seconds taken = std::min(phase, left);
    phase -= taken;
    left -= taken;
  }
}

/// A small part can come out below zero when it is extended from samples. The others then make room for it.
void make_parts_sum_to(Seconds time, const std::vector<Seconds*>& parts) {
  Seconds sum = 0;
  for (Seconds* part : parts) {
    *part = std::max(0.0, *part);
    sum += *part;
  }
  for (Seconds* part : parts) {
    *part *= time / sum;
  }
}

void mend_parts(Outcome& outcome) {
  std::vector<Seconds*> phases;
  for (const auto& [name, phase] : phase_members) {
    phases.push_back(&(outcome.phases.*phase));
  }
  make_parts_sum_to(outcome.time, phases);
  std::vector<Seconds*> causes;
  causes.reserve(cause_names.size());
  for (Seconds& cause : outcome.critical_path.seconds) {
    causes.push_back(&cause);
  }
  make_parts_sum_to(outcome.time, causes);
}

void scale_links(double factor, Seconds duration, std::vector<LinkLoad>& links) {
  for (LinkLoad& link : links) {
    link.bytes = std::llround(link.bytes * factor);
    link.utilisation = link.bytes / (link.bandwidth * duration);
  }
}

/// Successive broadcasts, or reductions, overlap: the first fills a pipeline, and the steady loop starts after it.
bool fills_a_pipeline(const Program& program, const Loop& loop) {
  Stream<Operation> operations = program.operations(0, 0);
  const auto* first = std::get_if<op::Collective>(operations.next());
  return loop.operations > 1 && program.lanes() == 1 && !program.has_wildcards() && first != nullptr &&
         (first->kind == CollectiveKind::bcast || first->kind == CollectiveKind::reduce);
}

class MarkedAfterFirst final : public Program {
public:
  explicit MarkedAfterFirst(const Program& program) : program_(program) {}

  Rank ranks() const override { return program_.ranks(); }
  std::int64_t length_hint() const override { return program_.length_hint() + 1; }

  Stream<Operation> operations(Rank rank, int lane) const override {
    bool is_first = true;
    for (Stream<Operation> all = program_.operations(rank, lane); const Operation* next = all.next();) {
      co_yield *next;
      if (std::exchange(is_first, false)) {
        co_yield op::Mark{};
      }
    }
  }

private:
  const Program& program_;
};

} // namespace

ReplayObservers for_part(ReplayObservers observers, double start, double length, double whole) {
  if (observers.progress) {
    observers.progress = [=, report = observers.progress](Seconds simulated, double done) {
      report(simulated, (start + done * length) / whole);
    };
  }
  return observers;
}

Outcome replay_samples(const Samples& samples, const Allocation& allocation, const Options& options,
                       const ReplayObservers& observers) {
  const double first = samples.shorter->length_hint();
  const double second = samples.longer->length_hint();
  const Outcome shorter = replay(*samples.shorter, allocation, options, for_part(observers, 0, first, first + second));
  const Outcome longer =
      replay(*samples.longer, allocation, options, for_part(observers, first, second, first + second));
  Outcome whole = longer;
  add_times(longer, samples.reach, whole);
  add_times(shorter, -samples.reach, whole);
  mend_parts(whole);
  whole.messages += std::llround(samples.reach * (longer.messages - shorter.messages));
  whole.bytes += std::llround(samples.reach * (longer.bytes - shorter.bytes));
  scale_links(1 + samples.reach * (1 - first / second), whole.time, whole.links);
  return whole;
}

Outcome replay_loop(const Program& program, const Loop& loop, const Allocation& allocation, const Options& options,
                    const ReplayObservers& observers) {
  const bool warms_up = fills_a_pipeline(program, loop);
  const MarkedAfterFirst marked(program);
  Outcome mean;
  for (std::int64_t run = 0; run < loop.runs; ++run) {
    const ReplayObservers of_run = for_part(observers, run, 1, loop.runs);
    Outcome outcome = replay(warms_up ? marked : program, allocation, with_later_seed(options, run), of_run);
    if (of_run.progress) { // a short run reports nothing itself
      of_run.progress(outcome.time, 1);
    }
    const Seconds steady = outcome.time - outcome.mark_time;
    drop_skew(outcome);
    const double one = warms_up && steady > 0 ? steady / outcome.time / (loop.operations - 1) : 1.0 / loop.operations;
    add_times(outcome, one / loop.runs, mean);
    mean.messages += outcome.messages;
    mean.bytes += outcome.bytes;
    mean.links = std::move(outcome.links);
    mean.algorithms = std::move(outcome.algorithms);
    mean.assumptions = std::move(outcome.assumptions);
  }
  scale_links(loop.runs, mean.time * loop.runs * loop.operations, mean.links); // every run sends the same bytes
  return mean;
}

} // namespace fabricast
