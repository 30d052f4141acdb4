#include <bit>

#include "sim/collectives/algorithms.hpp"
#include "sim/collectives/patterns.hpp"

namespace fabricast {
namespace {

/// The shared patterns count the whole buffer.
Call whole(Call call) {
  call.bytes *= call.size;
  return call;
}

Steps neighbour_exchange(Call call) {
  for (int round = 0; round < call.size / 2; ++round) {
    const int peer = call.at(call.me, (call.me + round) % 2 == 0 ? 1 : -1);
    co_yield Step::exchange(peer, round == 0 ? call.bytes : 2 * call.bytes, peer);
  }
}

constexpr std::array<Algorithm, 4> algorithms = {{
    {"ring", [](Call call) { return ring_pass(whole(call), false); }},
    {"bruck", [](Call call) { return doubling_gather(whole(call), false); }},
    {"recursive-doubling", [](Call call) { return doubling_gather(whole(call), true); },
     [](const Call& call) -> std::string_view {
       return std::has_single_bit(static_cast<unsigned>(call.size)) ? "" : "bruck";
     }},
    {"neighbour-exchange", neighbour_exchange,
     [](const Call& call) -> std::string_view { return call.size % 2 == 0 ? "" : "ring"; }},
}};

} // namespace

std::span<const Algorithm> allgather_algorithms() {
  return algorithms;
}

} // namespace fabricast
