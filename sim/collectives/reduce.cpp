#include "sim/collectives/algorithms.hpp"
#include "sim/collectives/patterns.hpp"
#include "sim/collectives/trees.hpp"
#include "sim/collectives/two_level.hpp"

namespace fabricast {
namespace {

/// Undoes the halving, towards the root only.
Steps gather_halves(Call call) {
  const Fold fold(call);
  for (int distance = fold.size() / 2; distance > 0 && fold.place() >= 0; distance /= 2) {
    const int peer = fold.position_of(fold.place() ^ distance);
    if (fold.place() >= distance) {
      co_yield Step::send(peer, call.bytes / distance / 2);
      co_return;
    }
    co_yield Step::receive(peer);
  }
}

constexpr std::array<Algorithm, 7> algorithms = {{
    {"two-level", two_level<CollectiveKind::reduce>},
    {"linear", up<flat_tree>},
    {"chain", up<chain>},
    {"binary-tree", up<binary_tree>},
    {"in-order-binary-tree", up<in_order_binary_tree>},
    {"binomial", up<binomial_tree>},
    {"rabenseifner",
     [](Call call) { return in_turn(in_turn(fold_in(call), halving_reduce_scatter(call)), gather_halves(call)); },
     [](const Call& call) -> std::string_view { return enough_elements(call, Fold(call).size()) ? "" : "binomial"; }},
}};

} // namespace

Algorithms reduce_algorithms() {
  return algorithms;
}

} // namespace fabricast
