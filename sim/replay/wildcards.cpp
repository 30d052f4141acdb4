#include "sim/replay/wildcards.hpp"

#include <algorithm>

#include <boost/multi_index/member.hpp>
#include <boost/multi_index/ordered_index.hpp>
#include <boost/multi_index/sequenced_index.hpp>
#include <boost/multi_index_container.hpp>

#include "sim/program.hpp"

namespace fabricast {
namespace {

namespace indices = boost::multi_index;

struct Entry {
  Rank from;
  std::int32_t tag, tag_mask;
  std::int32_t message;
  std::int64_t post; // its place among all
};

/// By sender, or a rank that hears from thousands would search them all for each message; and then in the order of
/// posting, as an ordered index keeps equal keys.
using Queue = indices::multi_index_container<
    Entry,
    indices::indexed_by<indices::ordered_non_unique<indices::member<Entry, Rank, &Entry::from>>, indices::sequenced<>>>;

template <class Fits>
Queue::iterator oldest_from(const Queue& queue, Rank from, Fits fits) {
  for (auto entry = queue.lower_bound(from); entry != queue.end() && entry->from == from; ++entry) {
    if (fits(*entry)) {
      return entry;
    }
  }
  return queue.end();
}

std::int32_t take(Queue& queue, Queue::iterator entry) {
  if (entry == queue.end()) {
    return none;
  }
  const std::int32_t message = entry->message;
  queue.erase(entry);
  return message;
}

} // namespace

struct WildcardQueues::Queues {
  Queue sends, receives;
};

WildcardQueues::WildcardQueues(Rank ranks) : by_receiver_(ranks) {}
WildcardQueues::~WildcardQueues() = default;

std::int32_t WildcardQueues::take_receive(const Envelope& send) {
  Queue& receives = by_receiver_[send.to].receives;
  const auto fits = [&](const Entry& receive) { return ((receive.tag ^ send.tag) & receive.tag_mask) == 0; };
  const auto named = oldest_from(receives, send.from, fits);
  const auto open = oldest_from(receives, any_rank, fits);
  return take(receives, open == receives.end() || (named != receives.end() && named->post < open->post) ? named : open);
}

std::int32_t WildcardQueues::take_send(const Envelope& receive, std::int32_t tag_mask) {
  Queue& sends = by_receiver_[receive.to].sends;
  const auto fits = [&](const Entry& send) { return ((receive.tag ^ send.tag) & tag_mask) == 0; };
  return take(sends, receive.from == any_rank ? sends.project<0>(std::ranges::find_if(sends.get<1>(), fits))
                                              : oldest_from(sends, receive.from, fits));
}

void WildcardQueues::add(const Envelope& envelope, std::int32_t tag_mask, bool is_send, std::int32_t message) {
  Queues& queues = by_receiver_[envelope.to];
  (is_send ? queues.sends : queues.receives).insert({envelope.from, envelope.tag, tag_mask, message, posts_++});
}

void WildcardQueues::append_to(std::vector<Unmatched::Slot>& slots) const {
  for (Rank to = 0; to < std::ssize(by_receiver_); ++to) {
    for (const bool are_sends : {true, false}) {
      for (const Entry& entry : (are_sends ? by_receiver_[to].sends : by_receiver_[to].receives).get<1>()) {
        slots.push_back({.key = {entry.from, to, entry.tag}, .are_sends = are_sends});
      }
    }
  }
}

} // namespace fabricast
