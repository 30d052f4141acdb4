#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "sim/allocation.hpp"

namespace fabricast::fft {

using Extent = std::array<std::int64_t, 3>; // points along x, y and z
using Cuts = std::array<Rank, 3>;           // parts along x, y and z

inline std::int64_t volume(const Extent& extent) {
  return extent[0] * extent[1] * extent[2];
}

/// An axis cut into parts, the first few of them one point longer. Parts beyond the points are empty.
struct Split {
  std::int64_t points = 1;
  Rank parts = 1;

  std::int64_t start(Rank part) const { return part * (points / parts) + std::min<std::int64_t>(part, points % parts); }
  std::int64_t size(Rank part) const { return points / parts + (part < points % parts ? 1 : 0); }
  Rank part_of(std::int64_t point) const;
  std::vector<std::int64_t> sizes() const;
};

/// The points that a box of one layout shares with box number `box` of another.
struct Overlap {
  Rank box = 0;
  std::int64_t points = 0;
};

/// The whole array cut into one box for each rank. Boxes are numbered x fastest.
class Layout {
public:
  /// Rank r holds box r, unless `box_of_rank` says otherwise.
  Layout(const Extent& extent, const Cuts& cuts, std::vector<Rank> box_of_rank = {});

  const Extent& extent() const { return extent_; }
  const Cuts& cuts() const { return cuts_; }
  Rank ranks() const { return cuts_[0] * cuts_[1] * cuts_[2]; }
  Split split(int axis) const { return {extent_[axis], cuts_[axis]}; }
  bool spans(int axis) const { return cuts_[axis] == 1; }
  Rank owner(Rank box) const { return rank_of_box_.empty() ? box : rank_of_box_[box]; }
  Extent sides(Rank rank) const;
  std::int64_t largest_box() const { return split(0).size(0) * split(1).size(0) * split(2).size(0); }

  /// The same boxes and owners over another array.
  Layout resized(const Extent& extent) const { return {extent, cuts_, box_of_rank_}; }
  bool same_as(const Layout& other) const;

  /// The boxes of `other` that share points with the box of `rank`, in ascending order.
  std::vector<Overlap> overlaps(Rank rank, const Layout& other) const;
  /// How many pairs of boxes, one from each layout, share points.
  std::int64_t overlapping_pairs(const Layout& other) const;

private:
  Rank box_of(Rank rank) const { return box_of_rank_.empty() ? rank : box_of_rank_[rank]; }
  std::array<Rank, 3> parts_of(Rank rank) const;

  Extent extent_;
  Cuts cuts_;
  std::vector<Rank> box_of_rank_, rank_of_box_;
};

} // namespace fabricast::fft
