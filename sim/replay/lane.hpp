#pragma once

#include <boost/container/small_vector.hpp>

#include "sim/collectives/step.hpp"
#include "sim/outcome.hpp"
#include "sim/replay/ledgers.hpp"

namespace fabricast {

/// SplitMix64. Each lane has its own, so that noise does not depend on the order of events, or on the solver.
class Dice {
public:
  explicit Dice(std::uint64_t seed = 0) : state_(seed) {}

  std::uint64_t next() {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
  }

  /// From 0 to 1.
  double uniform() { return static_cast<double>(static_cast<std::int64_t>(next() >> 11)) * 0x1p-53; }

private:
  std::uint64_t state_;
};

/// The requests of one group. A wait needs only the last of them to end.
struct Requests {
  std::int32_t pending = 0;
  Seconds overhead = 0; // CPU time to take in those that have ended
  Arrival latest;
};

/// A sequence of operations with a clock of its own, which runs ahead of the network's until it must wait.
struct Lane {
  enum class Blocked : std::uint8_t { no, on_group, on_queue, for_good };

  Seconds clock = 0;
  Dice dice;
  LedgerId ledger = none;
  Rank rank = 0;
  Blocked blocked = Blocked::no;
  bool copying = false;
  std::int16_t sends_ahead = 0; // since it last let the network catch up
  std::int32_t awaited = 0;     // the group or the queue
  Steps steps;                  // of the collective that it is in, if any
  const Communicator* communicator = nullptr;
  Stream<Operation> operations;
  Seconds network_streak = 0; // how long, up to `clock`, it has done nothing but communicate
  PhaseTimes phases;
  boost::container::small_vector<Requests, 1> groups;
  std::vector<Chain> queues;         // of arrivals that are taken one by one, by group
  std::vector<std::int32_t> relayed; // messages that await their release
};

} // namespace fabricast
