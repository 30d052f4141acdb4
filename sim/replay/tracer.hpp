#pragma once

#include <span>

#include "sim/replay/lane.hpp"
#include "sim/replay/trails.hpp"

namespace fabricast {

/// Turns what the lanes do into spans and a critical path, for a Watcher. Whatever moves a lane's clock without a word
/// to the tracer is network time.
class Tracer {
public:
  /// The lanes stand at their start.
  Tracer(Watcher& watcher, std::span<Lane> lanes, int lanes_per_rank, Ledgers& ledgers);

  /// The lane has worked from `start` up to its clock.
  void worked(Lane& lane, Seconds start, Cause cause);
  /// The lane is about to wait that long for a core.
  void queues(const Lane& lane, Seconds duration);
  /// The lane enters a collective, or leaves one.
  void now_in(const Lane& lane, std::optional<CollectiveKind> collective);
  /// In place of Lane::absorb.
  void absorb(Lane& lane, Inboxes::Collected collected, double jitter);
  void finish(const Outcome& outcome);

  Watcher& watcher;

private:
  struct Cursor {
    Seconds told_until = 0;
    std::optional<CollectiveKind> collective;
  };

  Cursor& cursor_of(const Lane& lane) { return cursors_[&lane - lanes_.data()]; }
  void tell_until(const Lane& lane, Seconds end, Phase phase);
  void tell(const Lane& lane, Seconds start, Seconds end, Phase phase);
  void note_step(Lane& lane);

  std::span<Lane> lanes_;
  int lanes_per_rank_;
  Ledgers& ledgers_;
  Trails trails_;
  std::vector<Cursor> cursors_; // by lane
};

} // namespace fabricast
