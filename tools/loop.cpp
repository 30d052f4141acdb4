#include "tools/loop.hpp"

#include <algorithm>
#include <cmath>

#include "tools/result.hpp"

namespace fabricast {
namespace {

/// Adds the times of `part`, times `weight`, to `sum`.
void add_times(const Outcome& part, double weight, Outcome& sum) {
  sum.time += weight * part.time;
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

/// Each run draws its own noise.
Options for_run(Options options, std::int64_t run) {
  const Parameter& seed = seed_parameter();
  const double next = options.number(seed).value_or(0) + run;
  options.values[seed.name] = format_quantity(std::fmod(next, seed.most + 1), Dimension::count);
  return options;
}

} // namespace

Outcome replay_loop(const Program& program, const Loop& loop, const Allocation& allocation, const Options& options,
                    const ReplayObservers& observers) {
  Outcome mean;
  for (std::int64_t run = 0; run < loop.runs; ++run) {
    ReplayObservers of_run = observers;
    if (observers.progress) {
      of_run.progress = [&](Seconds simulated, double done) {
        observers.progress(simulated, (run + done) / loop.runs);
      };
    }
    Outcome outcome = replay(program, allocation, for_run(options, run), of_run);
    if (of_run.progress) { // a short run reports nothing itself
      of_run.progress(outcome.time, 1);
    }
    drop_skew(outcome);
    add_times(outcome, 1.0 / loop.runs / loop.operations, mean);
    mean.messages += outcome.messages;
    mean.bytes += outcome.bytes;
    mean.links = std::move(outcome.links);
    mean.algorithms = std::move(outcome.algorithms);
    mean.assumptions = std::move(outcome.assumptions);
  }
  for (LinkLoad& link : mean.links) { // every run sends the same bytes
    link.bytes *= loop.runs;
    link.utilisation = link.bytes / (link.bandwidth * mean.time * loop.runs * loop.operations);
  }
  return mean;
}

} // namespace fabricast
