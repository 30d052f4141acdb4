#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "sim/allocation.hpp"
#include "sim/containers/pool.hpp"
#include "sim/containers/prefetch.hpp"

namespace fabricast {

/// Messages with the same envelope match in order.
struct Envelope {
  Rank from = 0;
  Rank to = 0;
  std::int32_t tag = 0;

  bool operator==(const Envelope&) const = default;
};

/// The messages of which only one end has been posted, by envelope. An all-to-all leaves millions here, so this is a
/// linear-probing table that costs one cache line, which can be prefetched, for both directions between two ranks;
/// with Abseil's flat_hash_map, matching took a quarter of such a run.
class Unmatched {
public:
  struct Slot {
    Envelope envelope;
    std::uint32_t last : 29 = 0; // several form a ring through their `next`, from the newest to the oldest
    bool is_used : 1 = false;
    bool are_sends : 1 = false;
    bool is_single : 1 = true;
  };

  struct Match {
    std::int32_t message;
    bool is_complete; // both ends are now posted
  };

  void expect(const Envelope& envelope) const { prefetch(slots_[home_of(envelope)]); }

  /// The oldest message posted from the other end; or else `fresh`, added to `messages` to wait for that end.
  template <class Message>
  Match match(const Envelope& envelope, bool is_send, Pool<Message>& messages, const Message& fresh) {
    const std::size_t place = place_of(envelope);
    Slot& slot = slots_[place];
    const auto last = static_cast<std::int32_t>(slot.last);
    if (slot.is_used && slot.are_sends != is_send) {
      if (slot.is_single) {
        erase(place);
        return {last, true};
      }
      const std::int32_t oldest = messages[last].next;
      messages[last].next = messages[oldest].next;
      slot.is_single = messages[last].next == last;
      return {oldest, true};
    }

    const std::int32_t id = messages.add(fresh);
    const bool is_first = !slot.is_used;
    if (!is_first) {
      messages[id].next = slot.is_single ? last : messages[last].next;
      messages[last].next = id;
    }
    slot = {envelope, static_cast<std::uint32_t>(id), true, is_send, is_first};
    if (is_first && ++used_ * 2 > slots_.size()) {
      grow();
    }
    return {id, false};
  }

  std::vector<Slot> list() const {
    std::vector<Slot> used;
    if (used_ > 0) {
      std::ranges::copy_if(slots_, std::back_inserter(used), [](const Slot& slot) { return slot.is_used; });
    }
    return used;
  }

private:
  std::size_t home_of(const Envelope& envelope) const {
    constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    const auto [low, high] = std::minmax(envelope.from, envelope.to);
    const std::uint64_t pair = (static_cast<std::uint64_t>(envelope.tag) * most_ranks + low) * most_ranks + high;
    const std::uint64_t mixed = pair * golden_ratio;
    return ((mixed ^ mixed >> 32) * golden_ratio >> shift_) ^ (envelope.from < envelope.to ? 1 : 0);
  }

  std::size_t after(std::size_t place) const { return (place + 1) & (slots_.size() - 1); }

  std::size_t place_of(const Envelope& envelope) const {
    std::size_t place = home_of(envelope);
    while (slots_[place].is_used && slots_[place].envelope != envelope) {
      place = after(place);
    }
    return place;
  }

  /// Moves back the slots that would no longer be found across the gap.
  void erase(std::size_t gap) {
    const std::size_t mask = slots_.size() - 1;
    for (std::size_t place = after(gap); slots_[place].is_used; place = after(place)) {
      if (((place - home_of(slots_[place].envelope)) & mask) >= ((place - gap) & mask)) {
        slots_[gap] = slots_[place];
        gap = place;
      }
    }
    slots_[gap].is_used = false;
    --used_;
  }

  void grow() {
    const LargeVector<Slot> old = std::exchange(slots_, LargeVector<Slot>(slots_.size() * 2));
    --shift_;
    for (const Slot& slot : old) {
      if (slot.is_used) {
        slots_[place_of(slot.envelope)] = slot;
      }
    }
  }

  static constexpr int first_bits = 13;
  LargeVector<Slot> slots_{std::size_t{1} << first_bits};
  int shift_ = 64 - first_bits;
  std::size_t used_ = 0;
};

} // namespace fabricast
