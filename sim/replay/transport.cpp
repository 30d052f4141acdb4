// The first half of a message's life: from its two posts to the time at which its flow may start.

#include "sim/replay/transport.hpp"

#include "sim/errors.hpp"

namespace fabricast {

Transport::Transport(const Allocation& allocation, const Protocol& protocol, Network& network, Ledgers& ledgers,
                     Inboxes& inboxes)
    : allocation_(allocation),
      protocol_(protocol),
      network_(network),
      ledgers_(ledgers),
      inboxes_(inboxes),
      paths_(allocation, protocol, network),
      connections_(allocation) {}

void Transport::match_posts() {
  if (messages_.in_use() + posts_.size() > most_messages_in_flight) {
    throw InputError("more than {} messages are in flight at once; use a step-by-step exchange, or fewer ranks",
                     most_messages_in_flight);
  }
  for (const Post& post : posts_) {
    unmatched_.expect(post.envelope);
    if (post.is_send) {
      connections_.expect(post.envelope.from, post.envelope.to);
      paths_.ask({allocation_.seats[post.envelope.from].endpoint, allocation_.seats[post.envelope.to].endpoint});
    }
  }
  auto found = paths_.answer().begin();
  matches_.clear();
  for (Post& post : posts_) {
    post.path = post.is_send ? *found++ : none;
    const Message fresh{.start = post.time};
    matches_.push_back(wildcards_ && post.envelope.tag >= 0
                           ? wildcards_->match(post.envelope, post.tag_mask, post.is_send, messages_, fresh)
                           : unmatched_.match(post.envelope, post.is_send, messages_, fresh));
    prefetch(messages_[matches_.back().message]);
  }
  if (paths_.outgrow_cache()) {
    expect_starts();
  }
  for (std::size_t i = 0; i < posts_.size(); ++i) {
    const auto [id, matched] = matches_[i];
    posts_[i].is_send ? take_send(posts_[i], id, matched) : take_receive(posts_[i], id, matched);
  }
  posts_.clear();
}

/// Prefetches the paths of the messages that the batch may start.
void Transport::expect_starts() {
  starting_.clear();
  for (std::size_t i = 0; i < posts_.size(); ++i) {
    const auto [id, matched] = matches_[i];
    const PathId path = posts_[i].is_send ? posts_[i].path : messages_[id].path;
    if (path != none && (matched || posts_[i].is_eager)) {
      starting_.push_back(path);
      prefetch(paths_[path]);
    }
  }
  for (const Lead lead : {Lead::far, Lead::middle, Lead::near}) {
    for (const PathId path : starting_) {
      network_.expect(path, lead);
    }
  }
}

Transport::Parts& Transport::parts_of(MessageId id) {
  if (messages_[id].parts == none) {
    messages_[id].parts = parts_.add({.message = id});
  }
  return parts_[messages_[id].parts];
}

/// Fills in the sender's side of a message, and counts its bytes on every path that they will take.
void Transport::load(const Post& post, MessageId id) {
  const Bytes bytes = post.bytes * post.repeats;
  Message& message = messages_[id];
  message.bytes = static_cast<double>(bytes) / post.efficiency;
  message.repeats = post.repeats;
  message.path = post.path;
  message.sender = post.inbox;
  message.is_eager = post.is_eager;
  message.misses = paths_[post.path].leaves_node && connections_.misses(post.envelope.from, post.envelope.to);
  message.parts = post.pipeline;
  if (post.pipeline != none) {
    parts_[post.pipeline].message = id;
  }
  Bytes striped = 0;
  if (const PathId stripe = paths_[post.path].stripe; stripe != none && !post.is_eager) {
    parts_of(id).is_striped = true;
    striped = static_cast<Bytes>(static_cast<double>(bytes) * (1 - first_rail_share(message)));
    paths_[stripe].carried += striped;
  }
  for (PathId leg = post.path; leg != none; leg = paths_[leg].next_leg) {
    paths_[leg].carried += bytes - striped;
  }
}

void Transport::take_send(const Post& post, MessageId id, bool matched) {
  if (post.envelope.from != post.envelope.to) {
    messages_sent_ += post.repeats;
    bytes_sent_ += post.bytes * post.repeats;
  }
  load(post, id);
  Message& message = messages_[id];
  message.stage = matched ? Stage::matched : Stage::send_posted;
  if (message.is_eager) {
    ledgers_.drop(std::exchange(message.ledger, post.ledger));
    message.start = post.time;
    eager_senders_waiting_ += post.inbox != none ? 1 : 0;
    schedule(id);
  } else if (matched) {
    shake_hands(id, post.time, post.ledger, message.start, message.ledger);
  } else {
    message.ledger = post.ledger;
  }
}

void Transport::take_receive(const Post& post, MessageId id, bool matched) {
  Message& message = messages_[id];
  message.receiver = post.inbox;
  message.head_inbox = post.head_inbox;
  const Stage stage = message.stage;
  message.stage = matched ? Stage::matched : Stage::receive_posted;
  if (!matched) {
    message.ledger = post.ledger;
  } else if (!message.is_eager) {
    shake_hands(id, message.start, message.ledger, post.time, post.ledger);
  } else {
    ledgers_.drop(post.ledger);
    if (stage == Stage::arrived_early) {
      end_flow(id, message.flow_end, message.limit);
    }
  }
}

/// Half of the handshake takes the request to the receiver, and the other half brings its answer.
void Transport::shake_hands(MessageId id, Seconds send_time, LedgerId send_ledger, Seconds receive_time,
                            LedgerId receive_ledger) {
  Message& message = messages_[id];
  const Path& path = paths_[message.path];
  const Seconds setup = path.leaves_node ? protocol_.handshake_overhead : 0;
  const Seconds one_way = (path.latency * protocol_.handshake_latencies + setup) * message.repeats / 2;
  const bool sender_is_late = send_time + one_way >= receive_time;
  message.start = std::max(send_time + one_way, receive_time) + one_way;
  message.handshake = sender_is_late ? 2 * one_way : one_way;
  message.ledger = sender_is_late ? send_ledger : receive_ledger;
  ledgers_.drop(sender_is_late ? receive_ledger : send_ledger);
  if (message.head_inbox != none) {
    inboxes_.deliver(message.head_inbox, arrival_of(message, message.start + chunk_time(message), path.narrowest));
  }
  schedule(id);
}

void Transport::copy(Post post, Device to) {
  const EndpointId gpu = allocation_.seats[post.envelope.from].endpoint;
  const EndpointId host = allocation_.endpoints[gpu].host;
  paths_.ask(to == Device::gpu ? EndpointPair{host, gpu} : EndpointPair{gpu, host});
  post.path = paths_.answer().front();
  const MessageId id = messages_.add(Message{.start = post.time});
  messages_[id].ledger = post.ledger;
  load(post, id);
  schedule(id);
}

std::vector<Unmatched::Slot> Transport::unmatched() const {
  std::vector<Unmatched::Slot> slots = unmatched_.list();
  if (wildcards_) {
    wildcards_->append_to(slots);
  }
  return slots;
}

void Transport::report(Outcome& outcome, std::size_t busiest_links) {
  outcome.messages = messages_sent_;
  outcome.bytes = bytes_sent_;
  outcome.links = paths_.busiest_links(busiest_links, outcome.time);
}

} // namespace fabricast
