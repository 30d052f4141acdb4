#pragma once

#include <optional>

#include "sim/containers/heap.hpp"
#include "sim/replay/connections.hpp"
#include "sim/replay/inboxes.hpp"
#include "sim/replay/paths.hpp"
#include "sim/replay/wildcards.hpp"

namespace fabricast {

using PartsId = std::int32_t;

/// One end of a message, as its lane posts it.
struct Post {
  Envelope envelope;
  InboxId inbox = none; // hears of its end; none for a buffered send
  Seconds time = 0;
  Bytes bytes = 0;
  LedgerId ledger = none;     // a share for the transport
  PartsId pipeline = none;    // of a chunked send
  InboxId head_inbox = none;  // of a receive that also wants to hear of the first chunk
  PathId path = none;         // the transport's to fill
  std::int32_t tag_mask = -1; // see op::Receive
  float efficiency = 1;       // see Step
  std::uint16_t repeats = 1;  // see op::Send
  bool is_send = false;
  bool is_eager = false; // starts without its receive
};

/// Carries messages: matches sends with receives, applies the eager or the rendezvous protocol, runs their flows and
/// delivers them to inboxes. Posts and ended flows are handled in batches, so that their records can be prefetched.
/// That changes no result: lanes post ahead of the clock, and nobody learns of a flow's end before its latency is over.
class Transport {
public:
  Transport(const Allocation& allocation, const Protocol& protocol, Network& network, Ledgers& ledgers,
            Inboxes& inboxes);

  bool is_eager(const Envelope& envelope, Bytes bytes) const {
    const bool as_remote = static_cast<double>(bytes) <= protocol_.eager_limit_bytes;
    const bool as_local = static_cast<double>(bytes) <= protocol_.local_eager_limit_bytes;
    const auto is_local = [&] {
      return allocation_.endpoint_of(envelope.from).node == allocation_.endpoint_of(envelope.to).node;
    };
    return as_remote == as_local || is_local() ? as_local : as_remote;
  }

  /// For a send in chunks. One that `relays` data that is still arriving cannot end before `release`.
  PartsId open_pipeline(Bytes chunk_bytes, bool relays) { return parts_.add({chunk_bytes, relays ? 2 : 1}); }
  /// The data that a relayed message passes on is all there at `time`.
  void release(PartsId id, Seconds time, LedgerId ledger);

  void post(const Post& post) {
    constexpr std::size_t largest_batch = 128;
    posts_.push_back(post);
    if (posts_.size() >= largest_batch) {
      match_posts();
    }
  }
  void match_posts();

  /// Between a rank's GPU and its host, posted like a send to itself.
  void copy(Post post, Device to);

  Seconds next_start() const { return starts_.least(); }
  void start_next();

  void flow_ended(FlowId flow, PathId path, Cause limit);
  Seconds next_delivery() const { return next_delivery_; }
  void deliver_ended();

  /// From now on, posts must come in the order of their times.
  void allow_wildcards() { wildcards_.emplace(allocation_.ranks()); }
  std::vector<Unmatched::Slot> unmatched() const;
  void report(Outcome& outcome, std::size_t busiest_links);

  Seconds now = 0; // the network's clock

private:
  using MessageId = FlowId;

  enum class Stage : std::uint8_t { receive_posted, send_posted, arrived_early, matched };

  struct alignas(cache_line_bytes) Message {
    Seconds start = 0;     // of its flow; until that is known, when its one end was posted
    Seconds handshake = 0; // latency spent before `start`
    Seconds flow_end = 0;  // kept if it arrives early
    double bytes = 0;      // on the wire, less the NIC's cost for each message
    InboxId sender = none, receiver = none, head_inbox = none;
    PathId path = none;
    LedgerId ledger = none;
    MessageId next = none; // among the unmatched with the same envelope
    PartsId parts = none;
    std::uint16_t repeats = 1;
    Stage stage : 2 = Stage::matched;
    bool is_eager : 1 = false;
    bool misses : 1 = false; // its NIC has to fetch its connection
    Cause limit = Cause::fabric;
  };

  /// What only a message in chunks, stripes or legs needs.
  struct Parts {
    Bytes chunk_bytes = 0;
    int ends_awaited = 1; // a flow on each rail, and its release if it relays
    MessageId message = none;
    bool is_striped = false;
    Seconds earlier_legs = 0;
    Seconds copying = 0; // within those
    Arrival latest;
  };

  struct Ended {
    MessageId message;
    Cause limit;
    Seconds time;
  };

  void expect_starts();
  void take_send(const Post& post, MessageId id, bool matched);
  void take_receive(const Post& post, MessageId id, bool matched);
  void load(const Post& post, MessageId id);
  Parts& parts_of(MessageId id);
  void shake_hands(MessageId id, Seconds send_time, LedgerId send_ledger, Seconds receive_time,
                   LedgerId receive_ledger);

  void schedule(MessageId id);
  void launch(MessageId id);
  double wire_bytes(const Message& message);
  double first_rail_share(const Message& message);
  Seconds chunk_time(const Message& message);

  void end_flow(MessageId id, Seconds time, Cause limit);
  void take_next_leg(MessageId id, const Arrival& arrival);
  Arrival arrival_of(const Message& message, Seconds flow_end, Cause limit);
  void end_part(PartsId id, const Arrival& arrival);
  void deliver(MessageId id, Arrival arrival);

  const Allocation& allocation_;
  const Protocol& protocol_;
  Network& network_;
  Ledgers& ledgers_;
  Inboxes& inboxes_;
  Paths paths_;
  Connections connections_;
  Pool<Message> messages_;
  Pool<Parts> parts_;
  Unmatched unmatched_;
  std::optional<WildcardQueues> wildcards_; // if there, it matches all but the messages of collectives
  std::vector<Post> posts_;
  std::vector<Unmatched::Match> matches_; // for each of `posts_`
  std::vector<PathId> starting_;
  Heap starts_;
  std::vector<Ended> ended_;
  Seconds next_delivery_ = unlimited;
  std::int64_t eager_senders_waiting_ = 0;
  std::int64_t messages_sent_ = 0;
  Bytes bytes_sent_ = 0;
};

} // namespace fabricast
