#include "sim/collectives/algorithms.hpp"
#include "sim/collectives/patterns.hpp"
#include "sim/collectives/trees.hpp"
#include "sim/collectives/two_level.hpp"

namespace fabricast {
namespace {

/// Half of the buffer goes down each side of a binary tree; then the sides swap halves.
Steps split_binary_swap(Call call) {
  const int place = call.place();
  const int last = call.size - 1;
  const Bytes first_half = call.bytes - call.bytes / 2;
  const Bytes second_half = call.bytes / 2;
  if (place == 0 && last % 2 == 1) { // the last odd place has no even twin
    co_yield Step::send(call.position_of(last), second_half);
  } else if (place == last && last % 2 == 1) {
    co_yield Step::receive(call.root);
  } else if (place > 0) {
    const int twin = call.position_of(place % 2 == 1 ? place + 1 : place - 1);
    co_yield Step::exchange(twin, place % 2 == 1 ? first_half : second_half, twin);
  }
}

Steps split_binary_tree(Call call) {
  Call half = call;
  half.bytes -= call.bytes / 2;
  return in_turn(down<binary_tree>(half), split_binary_swap(call));
}

Steps scatter_doubling(Call call) {
  return in_turn(binomial_scatter(call), doubling_gather(call, call.size_is_power_of_two()));
}

Steps scatter_ring(Call call) {
  return in_turn(binomial_scatter(call), ring_pass(call, false));
}

/// HPL's roll on an even ring: one piece at a time, with the two neighbours in turn.
Steps roll(Call call) {
  const int place = call.place();
  for (int round = 0; round < call.size - 1; ++round) {
    const int peer = call.at(call.me, (place + round) % 2 == 0 ? 1 : -1);
    co_yield Step::exchange(peer, call.pieces(place), peer);
  }
}

/// Neighbours cannot pair off on an odd ring, so there the same pieces go round one way.
Steps hpl_long(Call call) {
  return call.size % 2 == 0 ? in_turn(binomial_scatter(call), roll(call)) : scatter_ring(call);
}

Steps serve_first_place(Call call) {
  if (call.place() == 0) {
    co_yield Step::send(call.position_of(1), call.bytes);
  } else if (call.place() == 1) {
    co_yield Step::receive(call.root);
  }
}

/// Place 1 gets the whole buffer first, and takes no part in the rest.
Steps modified_long(Call call) {
  if (call.place() == 1) {
    return serve_first_place(call);
  }
  const Call rest{.size = call.size - 1, .me = std::max(0, call.place() - 1), .bytes = call.bytes};
  const auto position_of = [call](int other) { return call.position_of(other == 0 ? 0 : other + 1); };
  return in_turn(serve_first_place(call), among(hpl_long(rest), position_of));
}

constexpr std::array<Algorithm, 15> algorithms = {{
    {"two-level", two_level<CollectiveKind::bcast>},
    {"linear", down<flat_tree>},
    {"chain", down<chain>},
    {"binary-tree", down<binary_tree>},
    {"binomial", down<binomial_tree>},
    {"knomial", down<radix_4_tree>},
    {"split-binary-tree", split_binary_tree},
    {"scatter-allgather", scatter_doubling},
    {"scatter-ring", scatter_ring},
    {"ring", down<chain>},
    {"modified-ring", down<modified_ring>},
    {"two-rings", down<two_rings>},
    {"modified-two-rings", down<modified_two_rings>},
    {"long", hpl_long},
    {"modified-long", modified_long},
}};

} // namespace

Algorithms bcast_algorithms() {
  return algorithms;
}

} // namespace fabricast
