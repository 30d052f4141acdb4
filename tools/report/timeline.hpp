#pragma once

#include <array>
#include <vector>

#include "sim/watcher.hpp"

namespace fabricast::report {

template <class Number>
using ByPhase = std::array<Number, phase_count>;

/// What some ranks did, in bounded memory. When it fills, it keeps every third of its ranks; when few are left, it
/// joins short pieces instead. A stride of three does not fall in step with nodes and grids, as one of two would.
class Timeline {
public:
  /// It starts where the one before it ends.
  struct Piece {
    Seconds end = 0;
    ByPhase<float> seconds{}; // in one phase, unless several spans were joined
    std::optional<CollectiveKind> collective;

    Phase main_phase() const;
    bool is_mixed() const;
  };

  struct Row {
    Rank rank = 0;
    int lane = 0;
    std::vector<Piece> pieces;
  };

  /// Keeps the first `lanes` of each rank.
  Timeline(Rank ranks, int lanes, std::size_t most_pieces);

  void add(const Span& span);

  /// Those of every `stride()`th rank.
  const std::vector<Row>& rows() const { return rows_; }
  Rank stride() const { return stride_; }

private:
  /// Returns whether it became a piece of its own.
  bool append(const Piece& piece, std::vector<Piece>& pieces) const;
  void make_room();

  int lanes_;
  std::size_t most_pieces_;
  std::vector<Row> rows_;
  Rank stride_ = 1;
  Seconds resolution_ = 0; // pieces that are shorter are joined
  Seconds latest_ = 0;
  std::size_t pieces_ = 0;
};

/// The time that all ranks together spend in each phase, in equal bins that widen as the run goes on.
class Profile {
public:
  void add(const Span& span);

  std::vector<ByPhase<Seconds>> bins() const;
  Seconds width() const { return width_; }

private:
  /// A span marks only the bins of its two ends, however many it covers.
  struct Marks {
    ByPhase<Seconds> own{};
    ByPhase<std::int32_t> covering{}; // the change, after this bin, in the spans that cover a bin whole
  };

  void mark(Seconds time, Phase phase, int change);
  void widen();

  std::vector<Marks> marks_; // by bin
  Seconds width_ = 0;
};

/// Joins short stretches with their neighbours, so that no more than `most` are left.
std::vector<Stretch> shortened(std::vector<Stretch> path, std::size_t most);

/// The cause that takes most of a stretch.
Cause main_cause(const Stretch& stretch);

} // namespace fabricast::report
