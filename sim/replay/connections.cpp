#include "sim/replay/connections.hpp"

#include <map>

#include "sim/dice.hpp"

namespace fabricast {
namespace {

/// After this many times its capacity in misses a NIC starts afresh, and so follows a program whose peers change.
constexpr std::size_t misses_per_renewal = 256;
constexpr std::size_t bits_per_connection = 16;

} // namespace

Connections::Connections(const Allocation& allocation) : capacity_(allocation.connection_cache.connections) {
  if (allocation.connection_cache.miss == 0 || allocation.nodes == 1) {
    return;
  }
  std::map<std::pair<std::int32_t, std::int32_t>, std::int32_t> numbers;
  for (Rank rank = 0; rank < allocation.ranks(); ++rank) {
    const Endpoint& endpoint = allocation.endpoint_of(rank);
    nic_of_.push_back(numbers.try_emplace({endpoint.node, endpoint.nic}, numbers.size()).first->second);
  }
  nics_.resize(numbers.size());
}

bool Connections::Nic::misses(std::int64_t pair, std::size_t capacity) {
  holds.resize(bits_per_connection * capacity);
  const std::size_t bit = (scatter(pair) >> 32) * holds.size() >> 32;
  if (holds[bit]) {
    return false;
  }
  if (held < capacity) {
    holds[bit] = true;
    ++held;
    return false;
  }
  if (++missed % (misses_per_renewal * capacity) == 0) {
    *this = {};
  }
  return true;
}

} // namespace fabricast
