#pragma once

#include <algorithm>
#include <map>
#include <span>

#include "platforms/description/description.hpp"
#include "tools/calibration/interval.hpp"
#include "tools/measurements/measurement.hpp"
#include "tools/progress.hpp"

namespace fabricast::calibration {

inline constexpr double set_up_cost = 1000; // of any simulation, in messages

/// One measurement's job, on its platform with some values changed.
struct Trial {
  const Measurement* measurement = nullptr;
  std::vector<Assignment> changes;
  double cost = 0;          // as an earlier simulation found it; 0 if there was none
  bool wants_detail = true; // else only `refusal`, `time_s` and `cost` come back
};

/// What calibration and validation need of a Result.
struct Simulated {
  std::string refusal; // why it cannot run; empty if it did
  Seconds time_s = 0;  // of the measurement's field
  double cost = 0;     // to simulate, counted in messages: unlike CPU time, it is the same in every run

  Seconds low_s = 0, high_s = 0; // its interval, or the range that data sheets lead one to expect
  bool is_fitted = false;        // which of the two
  std::string platform, workload, device, library;
  std::vector<std::string> classes;
  int nodes = 0;
  bool is_collective = false; // a microbenchmark of one
  Bytes largest_message = 0;
  CauseShares shares{};
  std::map<std::string, double> assumed_shares; // of the critical path, by the key of each assumed value
  std::vector<std::string> limiting_links;      // of the kind that is the bottleneck, the busiest first

  bool ran() const { return refusal.empty(); }
  /// The first word of its library's keys.
  std::string family() const { return library == "nccl" ? "nccl" : "mpi"; }
  double share(Cause cause) const { return shares.at(static_cast<std::size_t>(cause)); }
  Cause bottleneck() const { return static_cast<Cause>(std::ranges::max_element(shares) - shares.begin()); }
};

/// Runs trials on all cores, many small ones to a worker. The answers do not depend on the number of cores.
class Simulator {
public:
  explicit Simulator(Progress progress) : progress_(std::move(progress)) {}

  /// The machine that a job names, without its settings; null for a SimGrid file. It is read once, and later trials
  /// see any change to it. Throws InputError.
  Description* machine_of(const Job& job);

  std::vector<Simulated> run(std::span<const Trial> trials, std::string_view stage);
  std::size_t simulations() const { return simulations_; }

private:
  Progress progress_;
  std::map<std::string, Description> machines_;
  std::size_t simulations_ = 0;

  std::string serve(std::span<const Trial> trials);
};

} // namespace fabricast::calibration
