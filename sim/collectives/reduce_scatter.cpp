#include "sim/collectives/algorithms.hpp"
#include "sim/collectives/patterns.hpp"
#include "sim/library/selector.hpp"

namespace fabricast {
namespace {

Steps pairwise(Call call) {
  const Call whole = call.whole();
  for (int shift = 1; shift < call.size; ++shift) {
    const int to = call.at(call.me, shift);
    co_yield Step::exchange(to, whole.pieces(to), call.at(call.me, -shift));
    co_yield Step::reduce(whole.pieces(call.me));
  }
}

/// Halving by nearest neighbours first leaves each piece at the place whose bits mirror its own.
Steps swap_with_mirror(Call call) {
  const Fold fold(call);
  int mirror = 0;
  for (int bit = 1; bit < fold.size(); bit *= 2) {
    mirror = 2 * mirror + fold.place() / bit % 2;
  }
  if (fold.place() >= 0 && mirror != fold.place()) {
    co_yield Step::exchange(fold.position_of(mirror), call.bytes / fold.size(), fold.position_of(mirror));
  }
}

Steps recursive_halving(Call call) {
  return in_turn(in_turn(fold_in(call.whole()), halving_reduce_scatter(call.whole(), Halving::farthest_first)),
                 fold_out(call));
}

Steps butterfly(Call call) {
  return in_turn(in_turn(fold_in(call.whole()), halving_reduce_scatter(call.whole(), Halving::nearest_first)),
                 in_turn(swap_with_mirror(call.whole()), fold_out(call)));
}

Steps reduce_then_scatter(Call call) {
  Call reduction = call.whole();
  reduction.received = {};
  call.sent = call.received;
  return in_turn(call.selector->choose(CollectiveKind::reduce, reduction),
                 call.selector->choose(CollectiveKind::scatterv, call));
}

constexpr std::array<Algorithm, 5> algorithms = {{
    {"ring", [](Call call) { return ring_pass(call.whole(), true); }},
    {"pairwise", pairwise},
    {"recursive-halving", recursive_halving},
    {"butterfly", butterfly},
    {"reduce-scatterv", reduce_then_scatter},
}};

} // namespace

Algorithms reduce_scatter_algorithms() {
  return algorithms;
}

} // namespace fabricast
