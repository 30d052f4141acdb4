#pragma once

#include "sim/collectives/step.hpp"

// Rounds that several collectives are built from. Each cuts `call.bytes` into one piece for each place.

namespace fabricast {

/// From the root down a binomial tree, each place keeping its piece.
Steps binomial_scatter(Call call);

/// Every place passes pieces to the next, `size - 1` times; if it `reduces`, it ends with the sum of its own.
Steps ring_pass(Call call, bool reduces);

/// Every place gathers every piece by doubling what it holds: with place XOR 1, 2, 4... if the size is a power of
/// two, else from the places 1, 2, 4... ahead (Bruck).
Steps doubling_gather(Call call, bool by_xor);

/// Algorithms for a power of two first fold the surplus ranks into their neighbours, and serve them at the end.
class Fold {
public:
  explicit Fold(const Call& call);

  int size() const { return size_; }
  /// This rank's place among those that are left; -1 if it was folded away.
  int place() const { return place_; }
  int position_of(int place) const { return call_.position_of(place < surplus_ ? 2 * place : place + surplus_); }
  /// The position that this rank is paired with; -1 if none.
  int partner() const;

private:
  Call call_;
  int size_;
  int surplus_;
  int place_;
};

Steps fold_in(Call call);
Steps fold_out(Call call);

enum class Halving { nearest_first, farthest_first };

/// Rabenseifner's first half: after it, each place that is left holds its piece of the result.
Steps halving_reduce_scatter(Call call, Halving order = Halving::nearest_first);

/// Rabenseifner's algorithm needs an element, taken as a double, for each place.
bool enough_elements(const Call& call, int places);

} // namespace fabricast
