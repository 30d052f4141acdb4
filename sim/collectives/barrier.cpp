#include "sim/collectives/algorithms.hpp"
#include "sim/collectives/patterns.hpp"
#include "sim/collectives/trees.hpp"
#include "sim/collectives/two_level.hpp"

namespace fabricast {
namespace {

/// A barrier is an allreduce of nothing.
Steps empty_allreduce(Call call, std::string_view algorithm) {
  return find_algorithm(allreduce_algorithms(), algorithm)->steps(call);
}

constexpr std::array<Algorithm, 5> algorithms = {{
    {"two-level", two_level<CollectiveKind::barrier>},
    {"linear", [](Call call) { return empty_allreduce(call, "linear"); }},
    {"recursive-doubling", [](Call call) { return empty_allreduce(call, "recursive-doubling"); }},
    {"dissemination", [](Call call) { return doubling_gather(call, false); }},
    {"tree", [](Call call) { return in_turn(up<binomial_tree>(call), down<binomial_tree>(call)); }},
}};

} // namespace

Algorithms barrier_algorithms() {
  return algorithms;
}

} // namespace fabricast
