#pragma once

#include <span>

#include "sim/program.hpp"

namespace fabricast::linpack {

/// A row or a column of the grid, with places counted from the owner of a step.
struct Line {
  std::span<const Rank> members;
  std::int32_t position = 0; // of this rank
  std::int32_t owner = 0;    // a position
  std::int32_t tag = 0;
  bool folds_rounds = true; // equal rounds go as one send with repeats
  bool skips_next = false;  // the owner's successor takes no part

  int size() const { return static_cast<int>(members.size()) - (skips_next ? 1 : 0); }
  int place() const;
  Rank rank_at(int place) const;
};

/// What goes to and fro in a binary exchange.
struct Load {
  Bytes result_bytes = 0;    // from a rank that has heard from the owner
  Bytes part_bytes = 0;      // from any other
  bool parts_add_up = false; // a rank passes on every part that it has heard of, not only the best
};

/// HPL's pivot search and its binary-exchange swap, `times` over: the ranks beyond a power of two hand in their
/// parts, the rest exchange at doubling distances, and the former get the result. Where parts add up, as in the
/// swap, those ranks also pass the owner's rows down a tree meanwhile, to take the ones that they gave up rows for.
Stream<Operation> binary_exchange(Line line, Load load, std::int32_t times);

/// HPL's long broadcast and long swap: the owner spreads equal pieces down a tree, and neighbours roll them round.
Stream<Operation> spread_and_roll(Line line, Bytes bytes);

/// The same, after the owner's successor has been sent the whole.
Stream<Operation> serve_next_then_roll(Line line, Bytes bytes);

} // namespace fabricast::linpack
