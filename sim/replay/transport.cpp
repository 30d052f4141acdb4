#include "sim/replay/transport.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace fabricast {

Transport::Transport(const Allocation& allocation, const Protocol& protocol, Network& network, Ledgers& ledgers,
                     Inboxes& inboxes)
    : allocation_(allocation),
      protocol_(protocol),
      network_(network),
      ledgers_(ledgers),
      inboxes_(inboxes),
      paths_(allocation, protocol, network) {}

void Transport::match_posts() {
  for (Post& post : posts_) {
    unmatched_.expect(post.envelope);
    if (post.is_send) {
      post.path =
          paths_.between(allocation_.seats[post.envelope.from].endpoint, allocation_.seats[post.envelope.to].endpoint);
      prefetch(paths_[post.path]);
    }
  }
  matches_.clear();
  for (const Post& post : posts_) {
    matches_.push_back(unmatched_.match(post.envelope, post.is_send, messages_, {.start = post.time}));
    prefetch(messages_[matches_.back().message]);
  }
  for (std::size_t i = 0; i < posts_.size(); ++i) {
    if (const auto [id, matched] = matches_[i]; posts_[i].is_send) {
      network_.expect(posts_[i].path);
    } else if (matched && messages_[id].path != none) {
      network_.expect(messages_[id].path);
      prefetch(paths_[messages_[id].path]);
    }
  }
  for (std::size_t i = 0; i < posts_.size(); ++i) {
    const auto [id, matched] = matches_[i];
    posts_[i].is_send ? take_send(posts_[i], id, matched) : take_receive(posts_[i], id, matched);
  }
  posts_.clear();
}

void Transport::take_send(const Post& post, MessageId id, bool matched) {
  paths_[post.path].carried += post.bytes;
  if (post.envelope.from != post.envelope.to) {
    ++messages_sent_;
    bytes_sent_ += post.bytes;
  }
  Message& message = messages_[id];
  message.bytes = post.bytes;
  message.path = post.path;
  message.sender = post.inbox;
  message.pipeline = post.pipeline;
  message.stage = matched ? Stage::matched : Stage::send_posted;
  if (post.pipeline != none) {
    pipelines_[post.pipeline].message = id;
  }
  if (message.sender == none) {
    ledgers_.drop(std::exchange(message.ledger, post.ledger));
    message.start = post.time;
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
  const Stage stage = std::exchange(message.stage, matched ? Stage::matched : Stage::receive_posted);
  if (!matched) {
    message.ledger = post.ledger;
  } else if (message.sender != none) {
    shake_hands(id, message.start, message.ledger, post.time, post.ledger);
  } else {
    ledgers_.drop(post.ledger);
    if (stage == Stage::arrived_early) {
      deliver(id, arrival_of(message, message.flow_end, message.limit));
    }
  }
}

/// Half of the handshake takes the request to the receiver, and the other half brings its answer.
void Transport::shake_hands(MessageId id, Seconds send_time, LedgerId send_ledger, Seconds receive_time,
                            LedgerId receive_ledger) {
  Message& message = messages_[id];
  const Path& path = paths_[message.path];
  const Seconds one_way = path.latency * protocol_.handshake_latencies / 2;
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

Seconds Transport::chunk_time(const Message& message) {
  return static_cast<double>(pipelines_[message.pipeline].chunk_bytes) / paths_[message.path].lone_rate;
}

void Transport::release(PipelineId id, Seconds time, LedgerId ledger) {
  match_posts(); // the send itself may be among them
  const Message& message = messages_[pipelines_[id].message];
  const Path& path = paths_[message.path];
  const Seconds last_chunk = chunk_time(message);
  end_pipeline_part(id, {.time = time + last_chunk + path.latency,
                         .latency = path.latency,
                         .transfer = last_chunk,
                         .ledger = ledgers_.share(ledger),
                         .under_way = std::numeric_limits<float>::infinity(),
                         .limit = path.narrowest});
}

void Transport::copy(const Post& post, Device to) {
  const EndpointId gpu = allocation_.seats[post.envelope.from].endpoint;
  const EndpointId host = allocation_.endpoints[gpu].host;
  const PathId path = to == Device::gpu ? paths_.between(host, gpu) : paths_.between(gpu, host);
  paths_[path].carried += post.bytes;
  schedule(messages_.add(
      {.start = post.time, .bytes = post.bytes, .sender = post.inbox, .path = path, .ledger = post.ledger}));
}

double Transport::wire_bytes(const Message& message) {
  return static_cast<double>(message.bytes) + paths_[message.path].message_cost_bytes;
}

void Transport::schedule(MessageId id) {
  const Message& message = messages_[id];
  const Path& path = paths_[message.path];
  if (message.bytes == 0 || path.lone_rate == unlimited) {
    end_flow(id, message.start, path.narrowest);
  } else if (message.start <= now || network_.admits_early(message.path, wire_bytes(message), message.start - now)) {
    network_.start(id, message.path, wire_bytes(message), now);
  } else {
    starts_.push({message.start, id});
  }
}

void Transport::start_next() {
  const MessageId id = starts_.top().id;
  starts_.erase(0);
  if (!starts_.empty()) {
    prefetch(messages_[starts_.top().id]);
  }
  network_.start(id, messages_[id].path, wire_bytes(messages_[id]), now);
}

void Transport::flow_ended(FlowId flow, PathId path, Cause limit) {
  constexpr std::size_t largest_batch = 64;
  prefetch(messages_[flow]);
  ended_.push_back({flow, limit, now});
  next_delivery_ = std::min(next_delivery_, ended_.size() < largest_batch ? now + paths_[path].latency : now);
}

void Transport::deliver_ended() {
  for (const Ended& ended : ended_) {
    const Message& message = messages_[ended.message];
    inboxes_.expect(std::max(0, message.sender));
    inboxes_.expect(std::max(0, message.receiver));
  }
  for (const auto [id, limit, time] : ended_) {
    // A flow that was admitted early still cannot beat an empty network.
    const Message& message = messages_[id];
    end_flow(id, std::max(time, message.start + wire_bytes(message) / paths_[message.path].lone_rate), limit);
  }
  ended_.clear();
  next_delivery_ = unlimited;
}

Arrival Transport::arrival_of(const Message& message, Seconds flow_end, Cause limit) {
  const Seconds path_latency = paths_[message.path].latency;
  const Seconds latency = message.handshake + path_latency;
  const Seconds transfer = flow_end - message.start;
  return {flow_end + path_latency, latency, transfer, message.ledger, static_cast<float>(latency + transfer), 0, limit};
}

void Transport::end_flow(MessageId id, Seconds time, Cause limit) {
  Message& message = messages_[id];
  if (message.stage == Stage::send_posted) {
    message.stage = Stage::arrived_early;
    message.flow_end = time;
    message.limit = limit;
  } else if (message.pipeline != none) {
    end_pipeline_part(message.pipeline, arrival_of(message, time, limit));
  } else {
    deliver(id, arrival_of(message, time, limit));
  }
}

void Transport::end_pipeline_part(PipelineId id, const Arrival& arrival) {
  Pipeline& pipeline = pipelines_[id];
  ledgers_.drop(arrival.time > pipeline.latest.time ? std::exchange(pipeline.latest, arrival).ledger : arrival.ledger);
  if (--pipeline.ends_awaited == 0) {
    pipelines_.remove(id);
    deliver(pipeline.message, pipeline.latest);
  }
}

void Transport::deliver(MessageId id, Arrival arrival) {
  const Message& message = messages_[id];
  Seconds overhead = protocol_.receive_overhead;
  if (message.sender != none) {
    inboxes_.deliver(message.sender, arrival);
  } else if (paths_[message.path].leaves_node) { // inside a node, the flow itself is the copy out of the buffer
    overhead += static_cast<double>(message.bytes) / protocol_.eager_copy_rate;
  }
  if (message.receiver != none) {
    arrival.overhead = static_cast<float>(overhead);
    inboxes_.deliver(message.receiver, arrival);
  }
  ledgers_.drop(arrival.ledger);
  messages_.remove(id);
}

std::string Transport::describe_unmatched() const {
  constexpr std::size_t most_described = 4;
  std::vector<std::tuple<Rank, Rank, std::int32_t, bool>> posts;
  for (const auto& slot : unmatched_.list()) {
    posts.emplace_back(slot.envelope.to, slot.envelope.from, slot.envelope.tag, slot.are_sends);
  }
  std::ranges::sort(posts);
  posts.resize(std::min(posts.size(), most_described));
  std::vector<std::string> clauses;
  for (const auto& [to, from, tag, is_send] : posts) {
    const std::string where = tag < 0 ? "in a collective" : fmt::format("with tag {}", tag);
    clauses.push_back(is_send ? fmt::format("rank {} sends to rank {} {}, and nothing receives it", from, to, where)
                              : fmt::format("rank {} expects a message from rank {} {}", to, from, where));
  }
  return fmt::format("{}", fmt::join(clauses, "; "));
}

void Transport::report(Outcome& outcome, std::size_t busiest_links) const {
  outcome.messages = messages_sent_;
  outcome.bytes = bytes_sent_;
  outcome.links = paths_.busiest_links(busiest_links, outcome.time);
}

} // namespace fabricast
