#include "tools/study/batches.hpp"

#include <algorithm>
#include <ctime>
#include <sstream>

#include "platforms/description/description.hpp"
#include "sim/errors.hpp"
#include "sim/replay/options.hpp"

namespace fabricast::study {
namespace {

constexpr std::size_t longest_batch = 32;
constexpr std::size_t batches_per_core = 4; // so that the cores finish together
/// Past this a worker starts no further trial, so that long ones spread over the cores and little is lost to a kill.
constexpr std::clock_t batch_time = CLOCKS_PER_SEC / 2;

using Indices = std::vector<std::size_t>;

/// SimGrid loads one file in a process, and its solver rounds according to the clock that earlier runs have left.
bool needs_own_worker(const Trial& trial) {
  const Options& options = trial.job.options;
  return is_simgrid_file(options.text(platform_parameter()).value_or("")) ||
         !same_name(*options.text(solver_option), solver_option.fallback);
}

/// For a worker process: a line for each of the first few.
std::string attempt_some(const std::vector<Trial>& trials, std::span<const std::size_t> batch) {
  std::string lines;
  for (const std::size_t index : batch) {
    try {
      lines += encode(attempt(trials[index])) + '\n';
    } catch (const InputError& error) { // it may have left the engine in the middle of a run
      return lines + encode({.error = error.what()}) + '\n';
    }
    if (std::clock() > batch_time) {
      break;
    }
  }
  return lines;
}

/// Returns the trials that their workers did not get to, or died before reporting.
Indices attempt_in_batches(const std::vector<Trial>& trials, std::span<const std::size_t> chosen, std::size_t size,
                           const Found& found) {
  const auto batch = [&](std::size_t turn) {
    return chosen.subspan(turn * size, std::min(size, chosen.size() - turn * size));
  };
  Indices left;
  in_workers((chosen.size() + size - 1) / size, [&](std::size_t turn) { return attempt_some(trials, batch(turn)); },
             [&](std::size_t turn, const Reply& reply) {
               if (reply.failure && size == 1) {
                 found(chosen[turn], encode(finding_of(reply)));
                 return;
               }
               std::istringstream lines(reply.text);
               for (const std::size_t index : batch(turn)) {
                 if (std::string line; std::getline(lines, line)) {
                   found(index, line);
                 } else {
                   left.push_back(index);
                 }
               }
             });
  return left;
}

} // namespace

void attempt_all(const std::vector<Trial>& trials, std::span<const std::size_t> chosen, const Found& found) {
  Indices alone;
  Indices together;
  for (const std::size_t index : chosen) {
    (needs_own_worker(trials[index]) ? alone : together).push_back(index);
  }
  const std::size_t size =
      std::clamp<std::size_t>(together.size() / (batches_per_core * usable_cores()), 1, longest_batch);
  std::ranges::copy(attempt_in_batches(trials, together, size, found), std::back_inserter(alone));
  attempt_in_batches(trials, alone, 1, found);
}

} // namespace fabricast::study
