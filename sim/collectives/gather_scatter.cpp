#include <boost/range/adaptor/reversed.hpp>

#include "sim/collectives/algorithms.hpp"
#include "sim/collectives/patterns.hpp"
#include "sim/collectives/trees.hpp"

namespace fabricast {
namespace {

template <Step::Then after_each>
Steps gather_directly(Call call) {
  if (call.me != call.root) {
    co_yield Step::send(call.root, call.bytes);
    co_return;
  }
  for (int place = 1; place < call.size; ++place) {
    co_yield Step::receive(call.position_of(place), after_each);
  }
  co_yield Step::wait();
}

Steps binomial_gather(Call call) {
  const TreeNode node = binomial_tree(call.place(), call.size);
  for (const int child : boost::adaptors::reverse(node.children)) {
    co_yield Step::receive(call.position_of(child));
  }
  if (node.parent >= 0) {
    co_yield Step::send(call.position_of(node.parent), call.bytes * binomial_subtree(call.place(), call.size));
  }
}

template <Step::Then after_each>
Steps scatter_directly(Call call) {
  if (call.me != call.root) {
    co_yield Step::receive(call.root);
    co_return;
  }
  for (int place = 1; place < call.size; ++place) {
    const int to = call.position_of(place);
    co_yield Step::send(to, call.sent.counts.empty() ? call.bytes : call.sent[to], after_each);
  }
  co_yield Step::wait();
}

constexpr std::array<Algorithm, 3> gathers = {{
    {"linear", gather_directly<Step::Then::go_on>},
    {"one-by-one", gather_directly<Step::Then::wait>},
    {"binomial", binomial_gather},
}};

constexpr std::array<Algorithm, 3> scatters = {{
    {"linear", scatter_directly<Step::Then::go_on>},
    {"one-by-one", scatter_directly<Step::Then::wait>},
    {"binomial", [](Call call) { return binomial_scatter(call.whole()); }},
}};

} // namespace

Algorithms gather_algorithms() {
  return gathers;
}

Algorithms scatter_algorithms() {
  return scatters;
}

} // namespace fabricast
