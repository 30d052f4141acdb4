#pragma once

#include <cstdint>
#include <utility>

#include "sim/containers/large_vector.hpp"
#include "sim/containers/prefetch.hpp"

namespace fabricast {

/// Spreads a number over the high bits.
inline std::uint64_t mix(std::uint64_t number) {
  constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  number *= golden_ratio;
  return (number ^ number >> 32) * golden_ratio;
}

/// A hash table with linear probing. A look-up costs one cache line, which can be prefetched; with Abseil's
/// flat_hash_map, which takes two in turn, matching messages was a quarter of a large all-to-all.
/// A Slot has `is_used`, false when it is new, and a `key` whose `home(bits)` is a hash of that many bits.
template <class Slot>
class ProbingTable {
public:
  using Key = decltype(Slot::key);

  bool empty() const { return used_ == 0; }
  const LargeVector<Slot>& slots() const { return slots_; }
  void expect(const Key& key) const { prefetch_at(&slots_[key.home(bits_)]); }

  /// The key's slot, or the unused one that `fill` would give it.
  Slot& operator[](const Key& key) {
    std::size_t place = key.home(bits_);
    while (slots_[place].is_used && slots_[place].key != key) {
      place = after(place);
    }
    return slots_[place];
  }

  void fill(Slot& unused, const Slot& slot) {
    unused = slot;
    if (++used_ * 8 > slots_.size() * most_eighths_used) {
      grow();
    }
  }

  /// Moves back the slots that would no longer be found across the gap.
  void erase(Slot& slot) {
    const std::size_t mask = slots_.size() - 1;
    std::size_t gap = &slot - slots_.begin();
    for (std::size_t place = after(gap); slots_[place].is_used; place = after(place)) {
      if (((place - slots_[place].key.home(bits_)) & mask) >= ((place - gap) & mask)) {
        slots_[gap] = slots_[place];
        gap = place;
      }
    }
    slots_[gap].is_used = false;
    --used_;
  }

private:
  static constexpr std::size_t most_eighths_used = 4;

  std::size_t after(std::size_t place) const { return (place + 1) & (slots_.size() - 1); }

  void grow() {
    const LargeVector<Slot> old = std::exchange(slots_, LargeVector<Slot>(std::size_t{1} << ++bits_));
    for (const Slot& slot : old) {
      if (slot.is_used) {
        (*this)[slot.key] = slot;
      }
    }
  }

  int bits_ = 13;
  LargeVector<Slot> slots_{std::size_t{1} << bits_};
  std::size_t used_ = 0;
};

} // namespace fabricast
