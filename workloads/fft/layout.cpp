#include "workloads/fft/layout.hpp"

#include <utility>

namespace fabricast::fft {
namespace {

/// The parts of `other` that share points with one part of `split`.
std::vector<Overlap> overlaps_along(const Split& split, Rank part, const Split& other) {
  std::vector<Overlap> found;
  const std::int64_t end = split.start(part + 1);
  for (std::int64_t point = split.start(part); point < end;) {
    const Rank other_part = other.part_of(point);
    const std::int64_t next = std::min(end, other.start(other_part + 1));
    found.push_back({other_part, next - point});
    point = next;
  }
  return found;
}

} // namespace

Rank Split::part_of(std::int64_t point) const {
  const std::int64_t short_size = points / parts;
  const std::int64_t long_parts = points % parts;
  const bool in_long_part = point < long_parts * (short_size + 1);
  return static_cast<Rank>(in_long_part ? point / (short_size + 1) : (point - long_parts) / short_size);
}

std::vector<std::int64_t> Split::sizes() const {
  std::vector<std::int64_t> all(parts);
  for (Rank part = 0; part < parts; ++part) {
    all[part] = size(part);
  }
  return all;
}

Layout::Layout(const Extent& extent, const Cuts& cuts, std::vector<Rank> box_of_rank)
    : extent_(extent), cuts_(cuts), box_of_rank_(std::move(box_of_rank)), rank_of_box_(box_of_rank_.size()) {
  for (Rank rank = 0; rank < std::ssize(box_of_rank_); ++rank) {
    rank_of_box_[box_of_rank_[rank]] = rank;
  }
}

std::array<Rank, 3> Layout::parts_of(Rank rank) const {
  const Rank box = box_of(rank);
  return {box % cuts_[0], box / cuts_[0] % cuts_[1], box / cuts_[0] / cuts_[1]};
}

Extent Layout::sides(Rank rank) const {
  const std::array<Rank, 3> parts = parts_of(rank);
  return {split(0).size(parts[0]), split(1).size(parts[1]), split(2).size(parts[2])};
}

bool Layout::same_as(const Layout& other) const {
  bool same = cuts_ == other.cuts_;
  for (Rank rank = 0; same && rank < ranks(); ++rank) {
    same = box_of(rank) == other.box_of(rank);
  }
  return same;
}

std::vector<Overlap> Layout::overlaps(Rank rank, const Layout& other) const {
  const std::array<Rank, 3> parts = parts_of(rank);
  std::array<std::vector<Overlap>, 3> along;
  for (int axis = 0; axis < 3; ++axis) {
    along[axis] = overlaps_along(split(axis), parts[axis], other.split(axis));
  }
  std::vector<Overlap> found;
  found.reserve(along[0].size() * along[1].size() * along[2].size());
  for (const Overlap& z : along[2]) {
    for (const Overlap& y : along[1]) {
      for (const Overlap& x : along[0]) {
        found.push_back({x.box + other.cuts_[0] * (y.box + other.cuts_[1] * z.box), x.points * y.points * z.points});
      }
    }
  }
  return found;
}

std::int64_t Layout::overlapping_pairs(const Layout& other) const {
  std::int64_t pairs = 1;
  for (int axis = 0; axis < 3; ++axis) {
    std::int64_t along = 0;
    for (Rank part = 0; part < cuts_[axis]; ++part) {
      along += std::ssize(overlaps_along(split(axis), part, other.split(axis)));
    }
    pairs *= along;
  }
  return pairs;
}

} // namespace fabricast::fft
