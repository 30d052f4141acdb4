#include "sim/replay/transport.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace fabricast {
namespace {

std::uint64_t envelope(const Post& post) {
  return static_cast<std::uint64_t>(static_cast<std::uint32_t>(post.tag)) << 32 | static_cast<std::uint32_t>(post.from);
}

} // namespace

Transport::Transport(const Allocation& allocation, const Protocol& protocol, Network& network, Ledgers& ledgers,
                     Listener& listener)
    : allocation_(allocation),
      protocol_(protocol),
      network_(network),
      ledgers_(ledgers),
      listener_(listener),
      paths_(allocation, protocol, network),
      unmatched_(allocation.seats.size()) {}

Transport::Shipping Transport::plan(Rank from, Rank to, Bytes bytes, Bytes chunk_bytes, bool relays) {
  const std::int32_t path = paths_.between(allocation_.seats[from].endpoint, allocation_.seats[to].endpoint);
  const auto size = static_cast<double>(bytes);
  const bool eager = chunk_bytes == 0 && size <= (paths_[path].leaves_node ? protocol_.eager_limit_bytes
                                                                           : protocol_.local_eager_limit_bytes);
  return {path, bytes, eager, eager ? size / protocol_.eager_copy_rate : 0, chunk_bytes, relays};
}

std::pair<MessageId, bool> Transport::match(const Post& post, Stage other_end) {
  Unmatched& unmatched = unmatched_[post.to];
  const auto entry = unmatched.try_emplace(envelope(post)).first;
  Chain& waiting = entry->second;
  const bool are_receives = !waiting.empty() && messages_[waiting.first].stage == Stage::receive_posted;
  if (waiting.empty() || are_receives != (other_end == Stage::receive_posted)) {
    const MessageId id = messages_.add({.start = post.time});
    waiting.push(messages_, id);
    return {id, false};
  }
  const MessageId id = waiting.pop(messages_);
  if (waiting.empty()) {
    unmatched.erase(entry);
  }
  return {id, true};
}

MessageId Transport::send(const Post& post, const Shipping& shipping) {
  Path& path = paths_[shipping.path];
  path.carried += shipping.bytes;
  if (post.from != post.to) {
    ++messages_sent_;
    bytes_sent_ += shipping.bytes;
  }

  const auto [id, matched] = match(post, Stage::receive_posted);
  Message& message = messages_[id];
  message.bytes = shipping.bytes;
  message.path = shipping.path;
  message.eager = shipping.eager;
  message.sender = post.mailbox;
  message.stage = matched ? Stage::matched : Stage::send_posted;
  if (shipping.chunk_bytes > 0) {
    message.pipeline =
        pipelines_.add({static_cast<double>(shipping.chunk_bytes) / path.lone_rate, shipping.relays ? 2 : 1});
  }
  const LedgerId ledger = ledgers_.share(post.ledger);
  if (shipping.eager) {
    if (matched) {
      ledgers_.drop(message.ledger);
    }
    message.ledger = ledger;
    message.start = post.time;
    schedule(id);
  } else if (matched) {
    shake_hands(id, post.time, ledger, message.start, message.ledger);
  } else {
    message.ledger = ledger;
  }
  return id;
}

void Transport::receive(const Post& post) {
  const auto [id, matched] = match(post, Stage::send_posted);
  Message& message = messages_[id];
  message.receiver = post.mailbox;
  const Stage stage = std::exchange(message.stage, matched ? Stage::matched : Stage::receive_posted);
  if (!matched) {
    message.ledger = ledgers_.share(post.ledger);
  } else if (stage == Stage::arrived_early) {
    const Seconds flow_end = std::exchange(message.latency, 0);
    deliver(id, arrival_of(message, flow_end, message.limit));
  } else if (!message.eager) {
    shake_hands(id, message.start, message.ledger, post.time, ledgers_.share(post.ledger));
  }
}

/// Half of the handshake takes the request to the receiver, and the other half brings its answer.
void Transport::shake_hands(MessageId id, Seconds send_time, LedgerId send_ledger, Seconds receive_time,
                            LedgerId receive_ledger) {
  Message& message = messages_[id];
  const Seconds one_way = paths_[message.path].latency * protocol_.handshake_latencies / 2;
  const bool sender_is_late = send_time + one_way >= receive_time;
  message.start = std::max(send_time + one_way, receive_time) + one_way;
  message.latency = sender_is_late ? 2 * one_way : one_way;
  message.ledger = sender_is_late ? send_ledger : receive_ledger;
  ledgers_.drop(sender_is_late ? receive_ledger : send_ledger);
  if (message.receiver.wants_head) {
    announce_head(message);
  }
  schedule(id);
}

void Transport::announce_head(const Message& message) {
  const Arrival head =
      arrival_of(message, message.start + pipelines_[message.pipeline].chunk_time, paths_[message.path].narrowest);
  listener_.head_received(message.receiver, head);
}

void Transport::release(MessageId id, Seconds time, LedgerId ledger) {
  const Path& path = paths_[messages_[id].path];
  const Seconds last_chunk = pipelines_[messages_[id].pipeline].chunk_time;
  end_pipeline_part(id, {time + last_chunk + path.latency, path.latency, last_chunk, ledgers_.share(ledger),
                         path.narrowest, std::numeric_limits<float>::infinity()});
}

void Transport::copy(const Post& post, Bytes bytes, Device to) {
  const EndpointId gpu = allocation_.seats[post.from].endpoint;
  const EndpointId host = allocation_.endpoints[gpu].host;
  const std::int32_t path = to == Device::gpu ? paths_.between(host, gpu) : paths_.between(gpu, host);
  paths_[path].carried += bytes;
  schedule(messages_.add({.start = post.time,
                          .bytes = bytes,
                          .sender = post.mailbox,
                          .path = path,
                          .ledger = ledgers_.share(post.ledger)}));
}

void Transport::schedule(MessageId id) {
  const Message& message = messages_[id];
  const Path& path = paths_[message.path];
  if (message.bytes == 0 || path.in_network < 0) {
    flow_ended(id, message.start, path.narrowest);
  } else if (message.start <= now) {
    launch(id);
  } else {
    starts_.push({message.start, id});
  }
}

void Transport::start_next() {
  const auto [time, id] = starts_.top();
  starts_.erase(0);
  now = std::max(now, time);
  launch(id);
}

void Transport::launch(MessageId id) {
  const Message& message = messages_[id];
  const Path& path = paths_[message.path];
  network_.start(id, path.in_network, static_cast<double>(message.bytes) + path.message_cost_bytes, now);
}

Arrival Transport::arrival_of(const Message& message, Seconds flow_end, Cause limit) {
  const Seconds path_latency = paths_[message.path].latency;
  const Seconds latency = message.latency + path_latency;
  const Seconds transfer = flow_end - message.start;
  return {flow_end + path_latency, latency, transfer, message.ledger, limit, static_cast<float>(latency + transfer)};
}

void Transport::flow_ended(MessageId id, Seconds time, Cause limit) {
  Message& message = messages_[id];
  if (message.stage == Stage::send_posted) {
    message.stage = Stage::arrived_early;
    message.latency = time;
    message.limit = limit;
  } else if (message.pipeline != none) {
    end_pipeline_part(id, arrival_of(message, time, limit));
  } else {
    deliver(id, arrival_of(message, time, limit));
  }
}

void Transport::end_pipeline_part(MessageId id, const Arrival& arrival) {
  const std::int32_t pipeline_id = messages_[id].pipeline;
  Pipeline& pipeline = pipelines_[pipeline_id];
  const Arrival earlier = arrival.time > pipeline.latest.time ? std::exchange(pipeline.latest, arrival) : arrival;
  if (earlier.ledger != none) {
    ledgers_.drop(earlier.ledger);
  }
  if (--pipeline.ends_awaited == 0) {
    pipelines_.remove(pipeline_id);
    deliver(id, pipeline.latest);
  }
}

/// Listeners take their own share of the ledger.
void Transport::deliver(MessageId id, const Arrival& arrival) {
  const Message& message = messages_[id];
  if (!message.eager) {
    listener_.sent(message.sender, arrival);
  }
  if (message.receiver.lane != none) {
    // Inside a node, the flow itself is the copy out of the buffer.
    const bool copied_out = message.eager && paths_[message.path].leaves_node;
    listener_.received(message.receiver, arrival,
                       copied_out ? static_cast<double>(message.bytes) / protocol_.eager_copy_rate : 0);
  }
  ledgers_.drop(arrival.ledger);
  messages_.remove(id);
}

std::string Transport::describe_unmatched() const {
  constexpr int most_described = 4;
  std::string text;
  int described = 0;
  for (Rank to = 0; to < std::ssize(unmatched_) && described < most_described; ++to) {
    if (unmatched_[to].empty()) {
      continue;
    }
    const auto& [key, waiting] =
        *std::ranges::min_element(unmatched_[to], {}, [](const auto& entry) { return entry.first; });
    const auto from = static_cast<Rank>(key);
    const auto tag = static_cast<std::int32_t>(key >> 32);
    const std::string where = tag < 0 ? "in a collective" : fmt::format("with tag {}", tag);
    text += described++ == 0 ? "" : "; ";
    text += messages_[waiting.first].stage == Stage::receive_posted
                ? fmt::format("rank {} expects a message from rank {} {}", to, from, where)
                : fmt::format("rank {} sends to rank {} {}, and nothing receives it", from, to, where);
  }
  return text;
}

void Transport::report(Outcome& outcome, std::size_t busiest_links) const {
  outcome.messages = messages_sent_;
  outcome.bytes = bytes_sent_;
  outcome.links = paths_.busiest_links(busiest_links, outcome.time);
}

} // namespace fabricast
