#include "sim/collectives/patterns.hpp"

#include <bit>

#include "sim/collectives/trees.hpp"

namespace fabricast {

Steps binomial_scatter(Call call) {
  const TreeNode node = binomial_tree(call.place(), call.size);
  if (node.parent >= 0) {
    co_yield Step::receive(call.position_of(node.parent));
  }
  for (const int child : node.children) {
    co_yield Step::send(call.position_of(child), call.pieces(child, binomial_subtree(child, call.size)));
  }
}

Steps ring_pass(Call call, bool reduces) {
  for (int round = 0; round < call.size - 1; ++round) {
    const Bytes bytes = call.pieces(call.at(call.place(), reduces ? -round - 1 : -round));
    co_yield Step::exchange(call.at(call.me, 1), bytes, call.at(call.me, -1));
    if (reduces) {
      co_yield Step::reduce(bytes);
    }
  }
}

Steps doubling_gather(Call call, bool by_xor) {
  const int place = call.place();
  for (int held = 1; held < call.size; held *= 2) {
    if (by_xor) {
      const int first = place - place % held;
      const int peer = call.position_of(place ^ held);
      co_yield Step::exchange(peer, call.pieces(first, held), peer);
    } else {
      const Bytes bytes = call.pieces(place, std::min(held, call.size - held));
      co_yield Step::exchange(call.at(call.me, -held), bytes, call.at(call.me, held));
    }
  }
}

Fold::Fold(const Call& call)
    : call_(call),
      size_(static_cast<int>(std::bit_floor(static_cast<unsigned>(call.size)))),
      surplus_(call.size - size_) {
  const int place = call.place();
  place_ = place >= 2 * surplus_ ? place - surplus_ : place % 2 == 0 ? place / 2 : -1;
}

int Fold::partner() const {
  return call_.place() < 2 * surplus_ ? call_.position_of(call_.place() ^ 1) : -1;
}

Steps fold_in(Call call) {
  const Fold fold(call);
  if (fold.place() < 0) {
    co_yield Step::send(fold.partner(), call.bytes);
  } else if (fold.partner() >= 0) {
    co_yield Step::receive(fold.partner());
    co_yield Step::reduce(call.bytes);
  }
}

Steps fold_out(Call call) {
  const Fold fold(call);
  if (fold.place() < 0) {
    co_yield Step::receive(fold.partner());
  } else if (fold.partner() >= 0) {
    co_yield Step::send(fold.partner(), call.bytes);
  }
}

Steps halving_reduce_scatter(Call call, Halving order) {
  const Fold fold(call);
  for (int parts = 2; fold.place() >= 0 && parts <= fold.size(); parts *= 2) {
    const int peer =
        fold.position_of(fold.place() ^ (order == Halving::nearest_first ? parts / 2 : fold.size() / parts));
    co_yield Step::exchange(peer, call.bytes / parts, peer);
    co_yield Step::reduce(call.bytes / parts);
  }
}

bool enough_elements(const Call& call, int places) {
  return call.bytes / static_cast<Bytes>(sizeof(double)) >= places;
}

} // namespace fabricast
