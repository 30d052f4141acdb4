#pragma once

#include "sim/containers/heap.hpp"
#include "sim/replay/inboxes.hpp"
#include "sim/replay/paths.hpp"
#include "sim/replay/unmatched.hpp"

namespace fabricast {

using PipelineId = std::int32_t;

/// One end of a message, as its lane posts it.
struct Post {
  Envelope envelope;
  InboxId inbox = none; // hears of its end; none for an eager send
  Seconds time = 0;
  LedgerId ledger = none; // a share for the transport
  bool is_send = false;
  Bytes bytes = 0;
  PipelineId pipeline = none; // of a chunked send
  InboxId head_inbox = none;  // of a receive that also wants to hear of the first chunk
  PathId path = none;         // the transport's to fill
};

/// Carries messages: matches sends with receives, applies the eager or the rendezvous protocol, runs their flows and
/// delivers them to inboxes. Posts and ended flows are handled in batches, so that their records can be prefetched.
/// That changes no result: lanes post ahead of the clock, and nobody learns of a flow's end before its latency is over.
class Transport {
public:
  Transport(const Allocation& allocation, const Protocol& protocol, Network& network, Ledgers& ledgers,
            Inboxes& inboxes);

  bool is_eager(Rank from, Rank to, Bytes bytes) const {
    const auto size = static_cast<double>(bytes);
    const bool as_remote = size <= protocol_.eager_limit_bytes;
    const bool as_local = size <= protocol_.local_eager_limit_bytes;
    return as_remote == as_local || node_of(from) == node_of(to) ? as_local : as_remote;
  }

  /// For a send in chunks. One that `relays` data that is still arriving cannot end before `release`.
  PipelineId open_pipeline(Bytes chunk_bytes, bool relays) { return pipelines_.add({chunk_bytes, relays ? 2 : 1}); }
  /// The data that a relayed message passes on is all there at `time`.
  void release(PipelineId id, Seconds time, LedgerId ledger);

  void post(const Post& post) {
    constexpr std::size_t largest_batch = 128;
    posts_.push_back(post);
    if (posts_.size() >= largest_batch) {
      match_posts();
    }
  }
  void match_posts();

  /// Between a rank's GPU and its host, posted like a send to itself.
  void copy(const Post& post, Device to);

  Seconds next_start() const { return starts_.empty() ? unlimited : starts_.top().key; }
  void start_next();

  void flow_ended(FlowId flow, PathId path, Cause limit);
  Seconds next_delivery() const { return next_delivery_; }
  void deliver_ended();

  /// "rank 3 expects a message from rank 5 with tag 0", for the first few posts that found no match.
  std::string describe_unmatched() const;
  void report(Outcome& outcome, std::size_t busiest_links) const;

  Seconds now = 0; // the network's clock

private:
  using MessageId = FlowId;

  enum class Stage : std::uint8_t { receive_posted, send_posted, arrived_early, matched };

  struct alignas(cache_line_bytes) Message {
    Seconds start = 0;     // of its flow; until that is known, when its one end was posted
    Seconds handshake = 0; // latency spent before `start`
    Seconds flow_end = 0;
    Bytes bytes = 0;
    InboxId sender = none, receiver = none, head_inbox = none;
    PathId path = none;
    LedgerId ledger = none;
    MessageId next = none; // among the unmatched with the same envelope
    PipelineId pipeline = none;
    Stage stage = Stage::matched;
    Cause limit = Cause::fabric;
  };

  struct Pipeline {
    Bytes chunk_bytes = 0;
    int ends_awaited = 1; // its flow's, and its release if it relays
    MessageId message = none;
    Arrival latest;
  };

  struct Ended {
    MessageId message;
    Cause limit;
    Seconds time;
  };

  std::int32_t node_of(Rank rank) const { return allocation_.endpoints[allocation_.seats[rank].endpoint].node; }
  void take_send(const Post& post, MessageId id, bool matched);
  void take_receive(const Post& post, MessageId id, bool matched);
  void shake_hands(MessageId id, Seconds send_time, LedgerId send_ledger, Seconds receive_time,
                   LedgerId receive_ledger);
  void schedule(MessageId id);
  double wire_bytes(const Message& message);
  void end_flow(MessageId id, Seconds time, Cause limit);
  Arrival arrival_of(const Message& message, Seconds flow_end, Cause limit);
  Seconds chunk_time(const Message& message);
  void end_pipeline_part(PipelineId id, const Arrival& arrival);
  void deliver(MessageId id, Arrival arrival);

  const Allocation& allocation_;
  const Protocol& protocol_;
  Network& network_;
  Ledgers& ledgers_;
  Inboxes& inboxes_;
  Paths paths_;
  Pool<Message> messages_;
  Pool<Pipeline> pipelines_;
  Unmatched unmatched_;
  std::vector<Post> posts_;
  std::vector<Unmatched::Match> matches_; // for each of `posts_`
  Heap<> starts_;
  std::vector<Ended> ended_;
  Seconds next_delivery_ = unlimited;
  std::int64_t messages_sent_ = 0;
  Bytes bytes_sent_ = 0;
};

} // namespace fabricast
