#include "sim/collectives/algorithms.hpp"
#include "sim/collectives/patterns.hpp"
#include "sim/collectives/trees.hpp"
#include "sim/collectives/two_level.hpp"
#include "sim/library/selector.hpp"

namespace fabricast {
namespace {

Steps folded(const Call& call, Steps among_the_rest) {
  return in_turn(in_turn(fold_in(call), std::move(among_the_rest)), fold_out(call));
}

Steps exchange_whole(Call call) {
  const Fold fold(call);
  for (int distance = 1; fold.place() >= 0 && distance < fold.size(); distance *= 2) {
    const int peer = fold.position_of(fold.place() ^ distance);
    co_yield Step::exchange(peer, call.bytes, peer);
    co_yield Step::reduce(call.bytes);
  }
}

Steps share_halves(Call call) {
  const Fold fold(call);
  for (int distance = fold.size() / 2; distance > 0 && fold.place() >= 0; distance /= 2) {
    const int peer = fold.position_of(fold.place() ^ distance);
    co_yield Step::exchange(peer, call.bytes / distance / 2, peer);
  }
}

Steps reduce_then_bcast(Call call) {
  return in_turn(call.selector->choose(CollectiveKind::reduce, call),
                 call.selector->choose(CollectiveKind::bcast, call));
}

constexpr std::array<Algorithm, 7> algorithms = {{
    {"two-level", two_level<CollectiveKind::allreduce>},
    {"linear", [](Call call) { return in_turn(up<flat_tree>(call), down<flat_tree>(call)); }},
    {"tree", [](Call call) { return in_turn(up<in_order_binary_tree>(call), down<in_order_binary_tree>(call)); }},
    {"reduce-bcast", reduce_then_bcast},
    {"recursive-doubling", [](Call call) { return folded(call, exchange_whole(call)); }},
    {"ring", [](Call call) { return in_turn(ring_pass(call, true), ring_pass(call, false)); },
     [](const Call& call) -> std::string_view { return enough_elements(call, call.size) ? "" : "recursive-doubling"; }},
    {"rabenseifner", [](Call call) { return folded(call, in_turn(halving_reduce_scatter(call), share_halves(call))); },
     [](const Call& call) -> std::string_view {
       return enough_elements(call, Fold(call).size()) ? std::string_view()
                                                       : call.selector->library().few_elements_allreduce;
     }},
}};

} // namespace

Algorithms allreduce_algorithms() {
  return algorithms;
}

} // namespace fabricast
