#include "sim/collectives/algorithms.hpp"
#include "sim/collectives/patterns.hpp"
#include "sim/library/selector.hpp"

namespace fabricast {
namespace {

/// After the first round, neighbours swap the pairs of blocks that they got last; those move outwards in turn.
Steps neighbour_exchange(Call call) {
  const Call whole = call.whole();
  const int side = call.me % 2 == 0 ? 1 : -1;
  for (int round = 0; round < call.size / 2; ++round) {
    const int direction = round % 2 == 0 ? side : -side;
    const int pair = call.at(call.me - call.me % 2, -direction * (round - round % 2));
    const int peer = call.at(call.me, direction);
    co_yield Step::exchange(peer, round == 0 ? whole.pieces(call.me) : whole.pieces(pair, 2), peer);
  }
}

Steps gather_then_bcast(Call call) {
  Call whole = call.whole();
  call.bytes = whole.pieces(call.me);
  whole.bytes = whole.pieces(0, call.size);
  whole.received = {};
  return in_turn(call.selector->choose(CollectiveKind::gatherv, call),
                 call.selector->choose(CollectiveKind::bcast, whole));
}

constexpr std::array<Algorithm, 5> algorithms = {{
    {"gather-bcast", gather_then_bcast},
    {"ring", [](Call call) { return ring_pass(call.whole(), false); }},
    {"bruck", [](Call call) { return doubling_gather(call.whole(), false); }},
    {"recursive-doubling", [](Call call) { return doubling_gather(call.whole(), true); },
     [](const Call& call) -> std::string_view { return call.size_is_power_of_two() ? "" : "bruck"; }},
    {"neighbour-exchange", neighbour_exchange,
     [](const Call& call) -> std::string_view { return call.size % 2 == 0 ? "" : "ring"; }},
}};

} // namespace

Algorithms allgather_algorithms() {
  return algorithms;
}

} // namespace fabricast
