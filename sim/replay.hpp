#pragma once

#include <functional>
#include <string>

#include "sim/outcome.hpp"
#include "sim/parameter.hpp"
#include "sim/program.hpp"
#include "sim/watcher.hpp"

namespace fabricast {

/// The job options that `replay` reads: library, algorithm, solver, tolerance, seed.
const Parameters& replay_parameters();

/// Also places ranks, so the platforms read it too.
const Parameter& seed_parameter();

/// The library that a job uses: the one in `options`, or the default for the device.
std::string library_name(const Options& options, Device device);

struct ReplayObservers {
  std::size_t busiest_links = 5; // how many the outcome lists
  /// Called every few thousand events with the simulated time, and the fraction done if the program gives a hint.
  std::function<void(Seconds simulated, double fraction)> progress;
  /// Called at each op::Lap.
  std::function<void(Rank rank, std::int32_t label, Seconds clock)> lap;
  /// Called for each send, those within collectives too: `count` messages of `bytes` each.
  std::function<void(Rank from, Rank to, Bytes bytes, int count)> message;
  /// Called as each replay begins: one prediction may take several. The watcher that it gives, if any, is told the
  /// timeline, the messages, the critical path and the load on every link. That changes no result.
  std::function<Watcher*(const Program& program, const Allocation& allocation, const Options& options)> watcher_for;
};

/// Predicts `program` on `allocation`. Throws InputError on bad options or a deadlock. It starts SimGrid's engine,
/// so it belongs in a worker process; there it may be called any number of times.
Outcome replay(const Program& program, const Allocation& allocation, const Options& options,
               const ReplayObservers& observers = {});

} // namespace fabricast
