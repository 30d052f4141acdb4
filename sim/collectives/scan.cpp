#include "sim/collectives/algorithms.hpp"

namespace fabricast {
namespace {

Steps along_chain(Call call) {
  if (call.me > 0) {
    co_yield Step::receive(call.me - 1);
    co_yield Step::reduce(call.bytes);
  }
  if (call.me + 1 < call.size) {
    co_yield Step::send(call.me + 1, call.bytes);
  }
}

Steps recursive_doubling(Call call) {
  for (int distance = 1; distance < call.size; distance *= 2) {
    if (const int peer = call.me ^ distance; peer < call.size) {
      co_yield Step::exchange(peer, call.bytes, peer);
      co_yield Step::reduce(call.bytes);
    }
  }
}

constexpr std::array<Algorithm, 2> algorithms = {{{"chain", along_chain}, {"recursive-doubling", recursive_doubling}}};

} // namespace

Algorithms scan_algorithms() {
  return algorithms;
}

} // namespace fabricast
