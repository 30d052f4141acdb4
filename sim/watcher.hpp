#pragma once

#include <optional>
#include <vector>

#include "sim/outcome.hpp"
#include "sim/program.hpp"

namespace fabricast {

/// In the order of the members of PhaseTimes, which say what each is.
enum class Phase : std::uint8_t { compute, packing, copies, network, waiting };

inline constexpr std::size_t phase_count = 5;

/// What one lane did for a while. A lane's spans come in order, and tile the whole run.
struct Span {
  Rank rank = 0;
  int lane = 0;
  Seconds start = 0, end = 0;
  Phase phase = Phase::compute;
  std::optional<CollectiveKind> collective; // that the lane was in
};

/// A step of the critical path: work on one rank, or a message or signal that `to` waited for. The overhead comes
/// first, and is spent on `from`.
struct Stretch {
  Rank from = 0, to = 0;
  Seconds start = 0, end = 0;
  CauseTimes times;       // they sum to its length
  std::int64_t steps = 1; // more where a long path was thinned to fit in memory
};

/// Follows one replay in detail. See ReplayObservers::watcher_for.
class Watcher {
public:
  virtual void span(const Span& span) = 0;
  /// `count` messages of `bytes` each.
  virtual void message(Rank from, Rank to, Bytes bytes, int count) = 0;
  /// The outcome lists every link that carried data. The path runs without a gap from time 0 to the outcome's.
  virtual void finish(const Outcome& outcome, std::vector<Stretch> critical_path) = 0;

protected:
  ~Watcher() = default;
};

} // namespace fabricast
