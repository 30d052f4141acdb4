#pragma once

#include <algorithm>
#include <vector>

#include "sim/allocation.hpp"
#include "sim/containers/pool.hpp"
#include "sim/containers/probing_table.hpp"

namespace fabricast {

/// Messages with the same envelope match in order.
struct Envelope {
  Rank from = 0;
  Rank to = 0;
  std::int32_t tag = 0;

  bool operator==(const Envelope&) const = default;

  /// Both directions between two ranks share a cache line.
  std::size_t home(int bits) const {
    const auto [low, high] = std::minmax(from, to);
    const std::uint64_t pair = (static_cast<std::uint64_t>(tag) * most_ranks + low) * most_ranks + high;
    return (mix(pair) >> (64 - bits)) ^ (from < to ? 1 : 0);
  }
};

/// The messages of which only one end has been posted, by envelope. An all-to-all leaves millions here.
class Unmatched {
public:
  struct Slot {
    Envelope key;
    std::uint32_t last : 29 = 0; // several form a ring through their `next`, from the newest to the oldest
    bool is_used : 1 = false;
    bool are_sends : 1 = false;
    bool is_single : 1 = true;
  };

  struct Match {
    std::int32_t message;
    bool is_complete; // both ends are now posted
  };

  void expect(const Envelope& envelope) const { table_.expect(envelope); }

  /// The oldest message posted from the other end; or else `fresh`, added to `messages` to wait for that end.
  template <class Message>
  Match match(const Envelope& envelope, bool is_send, Pool<Message>& messages, const Message& fresh) {
    Slot& slot = table_[envelope];
    const auto last = static_cast<std::int32_t>(slot.last);
    if (slot.is_used && slot.are_sends != is_send) {
      if (slot.is_single) {
        table_.erase(slot);
        return {last, true};
      }
      const std::int32_t oldest = messages[last].next;
      messages[last].next = messages[oldest].next;
      slot.is_single = messages[last].next == last;
      return {oldest, true};
    }

    const std::int32_t id = messages.add(fresh);
    if (slot.is_used) {
      messages[id].next = slot.is_single ? last : messages[last].next;
      messages[last].next = id;
      slot = {envelope, static_cast<std::uint32_t>(id), true, is_send, false};
    } else {
      table_.fill(slot, {envelope, static_cast<std::uint32_t>(id), true, is_send, true});
    }
    return {id, false};
  }

  std::vector<Slot> list() const {
    std::vector<Slot> used;
    if (!table_.empty()) {
      std::ranges::copy_if(table_.slots(), std::back_inserter(used), [](const Slot& slot) { return slot.is_used; });
    }
    return used;
  }

private:
  ProbingTable<Slot> table_;
};

} // namespace fabricast
