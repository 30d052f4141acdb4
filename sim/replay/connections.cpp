#include "sim/replay/connections.hpp"

#include <climits>
#include <map>

#include "sim/containers/prefetch.hpp"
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

std::size_t Connections::bit_of(Rank from, Rank to) const {
  return (scatter(std::int64_t{from} * most_ranks + to) >> 32) * (bits_per_connection * capacity_) >> 32;
}

void Connections::expect(Rank from, Rank to) const {
  if (!nic_of_.empty() && !nics_[nic_of_[from]].holds.empty()) {
    prefetch_at(&nics_[nic_of_[from]].holds[bit_of(from, to) / CHAR_BIT]);
  }
}

bool Connections::Nic::misses(std::size_t bit, std::size_t capacity) {
  holds.resize(bits_per_connection * capacity / CHAR_BIT);
  std::uint8_t& byte = holds[bit / CHAR_BIT];
  const auto mask = static_cast<std::uint8_t>(1U << bit % CHAR_BIT);
  if ((byte & mask) != 0) {
    return false;
  }
  if (held < capacity) {
    byte |= mask;
    ++held;
    return false;
  }
  if (++missed % (misses_per_renewal * capacity) == 0) {
    *this = {};
  }
  return true;
}

} // namespace fabricast
