#pragma once

#include <vector>

#include "sim/replay/unmatched.hpp"

namespace fabricast {

/// Matching for programs with wildcard receives, as MPI does it: each receiver keeps its unmatched sends and receives
/// in the order of their posting, and a new post takes the oldest that fits.
class WildcardQueues {
public:
  explicit WildcardQueues(Rank ranks);
  ~WildcardQueues();

  /// As Unmatched::match. `tag_mask` is a receive's.
  template <class Message>
  Unmatched::Match match(const Envelope& envelope, std::int32_t tag_mask, bool is_send, Pool<Message>& messages,
                         const Message& fresh) {
    if (const std::int32_t id = is_send ? take_receive(envelope) : take_send(envelope, tag_mask); id != none) {
      return {id, true};
    }
    const std::int32_t id = messages.add(fresh);
    add(envelope, tag_mask, is_send, id);
    return {id, false};
  }

  void append_to(std::vector<Unmatched::Slot>& slots) const;

private:
  struct Queues;

  // Each gives a message, or `none`.
  std::int32_t take_receive(const Envelope& send);
  std::int32_t take_send(const Envelope& receive, std::int32_t tag_mask);
  void add(const Envelope& envelope, std::int32_t tag_mask, bool is_send, std::int32_t message);

  std::vector<Queues> by_receiver_;
  std::int64_t posts_ = 0;
};

} // namespace fabricast
