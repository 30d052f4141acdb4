#include "sim/collectives/step.hpp"

namespace fabricast {

Bytes Call::pieces(int first, int count) const {
  if (first + count > size) {
    return pieces(first, size - first) + pieces(0, first + count - size);
  }
  if (received.counts.empty()) {
    return count * (bytes / size) + std::clamp<Bytes>(bytes % size - first, 0, count);
  }
  Bytes sum = 0;
  for (int piece = first; piece < first + count; ++piece) {
    sum += received[piece];
  }
  return sum;
}

Steps in_turn(Steps first, Steps second) {
  co_yield std::move(first);
  co_yield std::move(second);
}

} // namespace fabricast
