#pragma once

#include <deque>

#include "sim/program.hpp"
#include "sim/replay/unmatched.hpp"

namespace fabricast {

/// Matching for programs with wildcard receives, as MPI does it: each receiver keeps its unmatched sends and receives
/// in the order of their posting, and a new post takes the oldest that fits.
class WildcardQueues {
public:
  explicit WildcardQueues(Rank ranks) : by_receiver_(ranks) {}

  /// As Unmatched::match. `tag_mask` is a receive's.
  template <class Message>
  Unmatched::Match match(const Envelope& envelope, std::int32_t tag_mask, bool is_send, Pool<Message>& messages,
                         const Message& fresh) {
    Queues& queues = by_receiver_[envelope.to];
    std::deque<Entry>& others = is_send ? queues.receives : queues.sends;
    const Entry entry{envelope, tag_mask};
    const auto found = std::ranges::find_if(
        others, [&](const Entry& other) { return is_send ? other.takes(entry) : entry.takes(other); });
    if (found != others.end()) {
      const std::int32_t message = found->message;
      others.erase(found);
      return {message, true};
    }
    const std::int32_t message = messages.add(fresh);
    (is_send ? queues.sends : queues.receives).push_back({envelope, tag_mask, message});
    return {message, false};
  }

  void append_to(std::vector<Unmatched::Slot>& slots) const {
    for (const Queues& queues : by_receiver_) {
      for (const bool are_sends : {true, false}) {
        for (const Entry& entry : are_sends ? queues.sends : queues.receives) {
          slots.push_back({.key = entry.envelope, .are_sends = are_sends});
        }
      }
    }
  }

private:
  struct Entry {
    Envelope envelope;
    std::int32_t tag_mask;
    std::int32_t message = none;

    bool takes(const Entry& send) const {
      return (envelope.from == any_rank || envelope.from == send.envelope.from) &&
             ((envelope.tag ^ send.envelope.tag) & tag_mask) == 0;
    }
  };

  struct Queues {
    std::deque<Entry> sends, receives;
  };

  std::vector<Queues> by_receiver_;
};

} // namespace fabricast
