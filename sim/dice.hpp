#pragma once

#include <cstdint>

namespace fabricast {

/// SplitMix64: a seeded sequence with one word of state.
class Dice {
public:
  explicit Dice(std::uint64_t seed = 0) : state_(seed) {}

  std::uint64_t next() {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
  }

  /// From 0 to 1.
  double uniform() { return static_cast<double>(static_cast<std::int64_t>(next() >> 11)) * 0x1p-53; }

private:
  std::uint64_t state_;
};

/// Scatters numbers evenly, as a hash.
inline std::uint64_t scatter(std::uint64_t value) {
  return Dice(value).next();
}

} // namespace fabricast
