#include "tools/report/timeline.hpp"

#include <algorithm>
#include <numeric>

namespace fabricast::report {
namespace {

constexpr Rank thinning = 3;
constexpr std::size_t fewest_ranks = 48; // that thinning may leave
constexpr std::size_t most_bins = 2048;

template <class Numbers>
void add_to(Numbers& sums, const Numbers& more) {
  std::ranges::transform(sums, more, sums.begin(), std::plus());
}

Seconds length_of(const Timeline::Piece& piece) {
  return std::reduce(piece.seconds.begin(), piece.seconds.end(), 0.0);
}

} // namespace

Phase Timeline::Piece::main_phase() const {
  return static_cast<Phase>(std::ranges::max_element(seconds) - seconds.begin());
}

bool Timeline::Piece::is_mixed() const {
  return std::ranges::count_if(seconds, [](float time) { return time > 0; }) > 1;
}

Timeline::Timeline(Rank ranks, int lanes, std::size_t most_pieces) : lanes_(lanes), most_pieces_(most_pieces) {
  for (Rank rank = 0; rank < ranks; ++rank) {
    for (int lane = 0; lane < lanes; ++lane) {
      rows_.push_back({rank, lane});
    }
  }
}

void Timeline::add(const Span& span) {
  if (span.lane >= lanes_ || span.rank % stride_ != 0) {
    return;
  }
  Piece piece{.end = span.end, .collective = span.collective};
  piece.seconds[static_cast<std::size_t>(span.phase)] = static_cast<float>(span.end - span.start);
  latest_ = std::max(latest_, span.end);
  pieces_ += append(piece, rows_[span.rank / stride_ * lanes_ + span.lane].pieces) ? 1 : 0;
  while (pieces_ > std::max(most_pieces_, 2 * rows_.size())) { // a row cannot be joined to less than a piece or two
    make_room();
  }
}

bool Timeline::append(const Piece& piece, std::vector<Piece>& pieces) const {
  if (!pieces.empty()) {
    Piece& last = pieces.back();
    const bool is_same = last.collective == piece.collective && last.main_phase() == piece.main_phase() &&
                         !last.is_mixed() && !piece.is_mixed();
    if (is_same || std::max(length_of(last), length_of(piece)) < resolution_) {
      last.collective = length_of(piece) > length_of(last) ? piece.collective : last.collective;
      last.end = piece.end;
      add_to(last.seconds, piece.seconds);
      return false;
    }
  }
  pieces.push_back(piece);
  return true;
}

void Timeline::make_room() {
  if (rows_.size() / lanes_ >= fewest_ranks * thinning) {
    stride_ *= thinning;
    std::erase_if(rows_, [&](const Row& row) { return row.rank % stride_ != 0; });
  } else {
    resolution_ = std::max(1.5 * resolution_, latest_ * static_cast<double>(rows_.size()) / most_pieces_);
    for (Row& row : rows_) {
      for (const Piece& piece : std::exchange(row.pieces, {})) {
        append(piece, row.pieces);
      }
    }
  }
  pieces_ = std::transform_reduce(rows_.begin(), rows_.end(), std::size_t{0}, std::plus(),
                                  [](const Row& row) { return row.pieces.size(); });
}

void Profile::add(const Span& span) {
  if (span.lane != 0) {
    return;
  }
  width_ = width_ > 0 ? width_ : span.end / (most_bins - 1);
  while (span.end >= width_ * most_bins) {
    widen();
  }
  mark(span.start, span.phase, 1);
  mark(span.end, span.phase, -1);
}

void Profile::mark(Seconds time, Phase phase, int change) {
  const auto bin = static_cast<std::size_t>(time / width_);
  if (bin >= marks_.size()) {
    marks_.resize(bin + 1);
  }
  marks_[bin].own[static_cast<std::size_t>(phase)] += change * ((bin + 1) * width_ - time);
  marks_[bin].covering[static_cast<std::size_t>(phase)] += change;
}

void Profile::widen() {
  std::vector<Marks> wide((marks_.size() + 1) / 2);
  for (std::size_t bin = 0; bin < marks_.size(); ++bin) {
    add_to(wide[bin / 2].own, marks_[bin].own);
    add_to(wide[bin / 2].covering, marks_[bin].covering);
    for (std::size_t phase = 0; phase < phase_count && bin % 2 == 0; ++phase) {
      wide[bin / 2].own[phase] += marks_[bin].covering[phase] * width_;
    }
  }
  marks_ = std::move(wide);
  width_ *= 2;
}

std::vector<ByPhase<Seconds>> Profile::bins() const {
  std::vector<ByPhase<Seconds>> bins(marks_.size());
  ByPhase<std::int32_t> covering{};
  for (std::size_t bin = 0; bin < bins.size(); ++bin) {
    for (std::size_t phase = 0; phase < phase_count; ++phase) {
      bins[bin][phase] = std::max(0.0, marks_[bin].own[phase] + covering[phase] * width_);
    }
    add_to(covering, marks_[bin].covering);
  }
  return bins;
}

std::vector<Stretch> shortened(std::vector<Stretch> path, std::size_t most) {
  if (path.size() <= most) {
    return path;
  }
  // Of two neighbours that stay apart one is at least this long, and no more than `most / 2` of those fit in the run.
  const Seconds resolution = 2 * path.back().end / static_cast<double>(most - 1);
  std::vector<Stretch> joined;
  for (const Stretch& stretch : path) {
    if (joined.empty() || std::max(joined.back().end - joined.back().start, stretch.end - stretch.start) > resolution) {
      joined.push_back(stretch);
      continue;
    }
    Stretch& last = joined.back();
    last.to = stretch.to;
    last.end = stretch.end;
    last.steps += stretch.steps;
    add_to(last.times.seconds, stretch.times.seconds);
  }
  return joined;
}

Cause main_cause(const Stretch& stretch) {
  return static_cast<Cause>(std::ranges::max_element(stretch.times.seconds) - stretch.times.seconds.begin());
}

} // namespace fabricast::report
