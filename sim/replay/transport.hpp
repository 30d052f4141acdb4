#pragma once

#include <absl/container/flat_hash_map.h>

#include "sim/containers/heap.hpp"
#include "sim/replay/ledgers.hpp"
#include "sim/replay/paths.hpp"

namespace fabricast {

using LaneId = std::int32_t;
using MessageId = std::int32_t;

/// Where a lane wants to hear of a request's end.
struct Mailbox {
  LaneId lane = none;
  Group group = 0;
  bool one_by_one = false;
  bool wants_head = false; // also hears of the first chunk
};

/// One end of a message, as its lane posts it.
struct Post {
  Rank from = 0;
  Rank to = 0;
  std::int32_t tag = 0;
  Mailbox mailbox;
  Seconds time = 0;
  LedgerId ledger = none; // the lane's; the message takes its own share
};

/// Carries messages: matches sends with receives, applies the eager or the rendezvous protocol, and runs their flows.
/// Lanes post ahead of the clock, so a flow waits here until its time.
class Transport {
public:
  class Listener {
  public:
    virtual void sent(const Mailbox& mailbox, const Arrival& arrival) = 0;
    /// `copy_time` is for taking an eager message out of the library's buffer.
    virtual void received(const Mailbox& mailbox, const Arrival& arrival, Seconds copy_time) = 0;
    virtual void head_received(const Mailbox& mailbox, const Arrival& arrival) = 0;

  protected:
    ~Listener() = default;
  };

  Transport(const Allocation& allocation, const Protocol& protocol, Network& network, Ledgers& ledgers,
            Listener& listener);

  /// How a message will travel.
  struct Shipping {
    std::int32_t path;
    Bytes bytes;
    bool eager;        // the sender does not wait, and hears nothing
    Seconds copy_time; // the sender's, before it is posted
    Bytes chunk_bytes = 0;
    bool relays = false; // cannot end before `release`
  };

  Shipping plan(Rank from, Rank to, Bytes bytes, Bytes chunk_bytes = 0, bool relays = false);
  MessageId send(const Post& post, const Shipping& shipping);
  void receive(const Post& post);
  /// The data that a relayed message passes on is all there at `time`.
  void release(MessageId id, Seconds time, LedgerId ledger);
  /// Between a rank's GPU and its host; the mailbox hears of it as of a send.
  void copy(const Post& post, Bytes bytes, Device to);

  Seconds next_start() const { return starts_.empty() ? unlimited : starts_.top().key; }
  void start_next();
  void flow_ended(MessageId id, Seconds now, Cause limit);

  /// "rank 3 waits to receive from rank 5 (tag 0)" for the first few posts that found no match; empty if none.
  std::string describe_unmatched() const;
  void report(Outcome& outcome, std::size_t busiest_links) const;

  Seconds now = 0; // the network's clock

private:
  enum class Stage : std::uint8_t { receive_posted, send_posted, matched, arrived_early };

  struct Message {
    Seconds start = 0;   // until it is matched, when its one end was posted
    Seconds latency = 0; // spent before `start`; once it has arrived early, when it did
    Bytes bytes = 0;
    Mailbox sender, receiver;
    std::int32_t path = none;
    LedgerId ledger = none;
    MessageId next = none; // among the unmatched with the same envelope
    std::int32_t pipeline = none;
    Stage stage = Stage::matched;
    bool eager = false;
    Cause limit = Cause::fabric;
  };

  struct Pipeline {
    Seconds chunk_time = 0;
    int ends_awaited = 1; // its flow's, and its release if it relays
    Arrival latest;
  };

  using Unmatched = absl::flat_hash_map<std::uint64_t, Chain>; // by sender and tag

  /// The oldest post from the other end; or else a new message, queued, that is `Stage::matched` until told otherwise.
  std::pair<MessageId, bool> match(const Post& post, Stage other_end);
  void shake_hands(MessageId id, Seconds send_time, LedgerId send_ledger, Seconds receive_time,
                   LedgerId receive_ledger);
  void schedule(MessageId id);
  void launch(MessageId id);
  void announce_head(const Message& message);
  Arrival arrival_of(const Message& message, Seconds flow_end, Cause limit);
  void end_pipeline_part(MessageId id, const Arrival& arrival);
  void deliver(MessageId id, const Arrival& arrival);

  const Allocation& allocation_;
  const Protocol& protocol_;
  Network& network_;
  Ledgers& ledgers_;
  Listener& listener_;
  Paths paths_;
  Pool<Message> messages_;
  Pool<Pipeline> pipelines_;
  std::vector<Unmatched> unmatched_; // by receiver
  Heap<> starts_;
  std::int64_t messages_sent_ = 0;
  Bytes bytes_sent_ = 0;
};

} // namespace fabricast
