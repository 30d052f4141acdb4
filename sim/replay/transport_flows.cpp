// The second half of a message's life: from the start of its flow to its delivery.

#include "sim/replay/transport.hpp"

namespace fabricast {
namespace {

constexpr double packet_bytes = 4096; // InfiniBand's largest

} // namespace

double Transport::wire_bytes(const Message& message) {
  const Path& path = paths_[message.path];
  const double fetch_bytes = message.misses ? allocation_.connection_cache.miss * path.lone_rate : 0;
  return message.bytes + (static_cast<double>(path.message_cost_bytes) + fetch_bytes) * message.repeats;
}

/// Rails share a message in proportion to their speed.
double Transport::first_rail_share(const Message& message) {
  if (message.parts == none || !parts_[message.parts].is_striped) {
    return 1;
  }
  const Path& path = paths_[message.path];
  return path.lone_rate / (path.lone_rate + paths_[path.stripe].lone_rate);
}

Seconds Transport::chunk_time(const Message& message) {
  return static_cast<double>(parts_[message.parts].chunk_bytes) * first_rail_share(message) /
         paths_[message.path].lone_rate;
}

void Transport::schedule(MessageId id) {
  const Message& message = messages_[id];
  const Path& path = paths_[message.path];
  if (message.bytes == 0 || path.lone_rate == unlimited) {
    end_flow(id, message.start, path.narrowest);
  } else if (message.start <= now || network_.admits_early(message.path, message.bytes, message.start - now)) {
    launch(id);
  } else {
    starts_.push({message.start, id});
  }
}

void Transport::start_next() {
  const MessageId id = starts_.top().id;
  starts_.erase(0, Heap::looking_ahead(paths_.outgrow_cache(), [this](MessageId soon, Lead lead) {
                  if (lead == Lead::farthest) {
                    return prefetch(messages_[soon]);
                  }
                  prefetch(paths_[messages_[soon].path]);
                  network_.expect(messages_[soon].path, lead);
                }));
  launch(id);
}

void Transport::launch(MessageId id) {
  const Message& message = messages_[id];
  const double share = first_rail_share(message);
  network_.start(id, message.path, wire_bytes(message) * share, now);
  if (share < 1) {
    ++parts_[message.parts].ends_awaited;
    ledgers_.share(message.ledger);
    network_.start(id, paths_[message.path].stripe, wire_bytes(message) * (1 - share), now);
  }
}

void Transport::flow_ended(FlowId flow, PathId path, Cause limit) {
  constexpr std::size_t largest_batch = 64;
  prefetch(messages_[flow]);
  prefetch(paths_[path]);
  ended_.push_back({flow, limit, now});
  Seconds unnoticed = ended_.size() < largest_batch ? paths_.least_latency(path) : 0;
  if (eager_senders_waiting_ > 0) { // such a sender knows at once, but needs time to start its next message
    unnoticed = std::min(unnoticed, protocol_.send_overhead * (1 - allocation_.noise.jitter));
  }
  next_delivery_ = std::min(next_delivery_, now + unnoticed);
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
    const Seconds alone = wire_bytes(message) * first_rail_share(message) / paths_[message.path].lone_rate;
    end_flow(id, std::max(time, message.start + alone), limit);
  }
  ended_.clear();
  next_delivery_ = unlimited;
}

Arrival Transport::arrival_of(const Message& message, Seconds flow_end, Cause limit) {
  const Path& path = paths_[message.path];
  const double first_packets = path.leaves_node ? std::min<double>(message.bytes / packet_bytes, message.repeats) : 0;
  const Seconds path_latency = path.latency * message.repeats + first_packets * protocol_.packet_latency;
  Arrival arrival{flow_end + path_latency, message.handshake + path_latency, flow_end - message.start, message.ledger};
  arrival.limit = limit;
  Seconds under_way = arrival.latency + arrival.transfer;
  if (path.is_copy && under_way > 0) {
    const Parts earlier = message.parts == none ? Parts{} : parts_[message.parts];
    arrival.copy_percent =
        static_cast<std::uint8_t>(100 * ((under_way + earlier.copying) / (under_way + earlier.earlier_legs)));
    under_way += earlier.earlier_legs;
  }
  arrival.under_way = static_cast<float>(under_way);
  return arrival;
}

void Transport::end_flow(MessageId id, Seconds time, Cause limit) {
  Message& message = messages_[id];
  if (message.is_eager && message.sender != none) {
    const Seconds transfer = time - message.start;
    inboxes_.deliver(std::exchange(message.sender, none),
                     {time, 0, transfer, message.ledger, static_cast<float>(transfer), 0, limit});
    --eager_senders_waiting_;
  }
  if (paths_[message.path].next_leg != none) {
    take_next_leg(id, arrival_of(message, time, limit));
  } else if (message.stage == Stage::send_posted) {
    message.stage = Stage::arrived_early;
    message.flow_end = time;
    message.limit = limit;
  } else if (message.parts != none) {
    end_part(message.parts, arrival_of(message, time, limit));
  } else {
    deliver(id, arrival_of(message, time, limit));
  }
}

void Transport::take_next_leg(MessageId id, const Arrival& arrival) {
  Parts& parts = parts_of(id);
  Message& message = messages_[id];
  parts.earlier_legs += arrival.latency + arrival.transfer;
  parts.copying += paths_[message.path].is_copy ? arrival.latency + arrival.transfer : 0;
  arrival.enter_in(ledgers_.edit(message.ledger));
  message.start = arrival.time;
  message.handshake = 0;
  paths_.let_go(std::exchange(message.path, paths_.hold(paths_[message.path].next_leg)));
  schedule(id);
}

void Transport::release(PartsId id, Seconds time, LedgerId ledger) {
  match_posts(); // the send itself may be among them
  const Message& message = messages_[parts_[id].message];
  const Path& path = paths_[message.path];
  const Seconds last_chunk = chunk_time(message);
  end_part(id, {.time = time + last_chunk + path.latency,
                .latency = path.latency,
                .transfer = last_chunk,
                .ledger = ledgers_.share(ledger),
                .under_way = std::numeric_limits<float>::infinity(),
                .limit = path.narrowest});
}

void Transport::end_part(PartsId id, const Arrival& arrival) {
  Parts& parts = parts_[id];
  ledgers_.drop(arrival.time > parts.latest.time ? std::exchange(parts.latest, arrival).ledger : arrival.ledger);
  if (--parts.ends_awaited == 0) {
    parts_.remove(id);
    deliver(parts.message, parts.latest);
  }
}

void Transport::deliver(MessageId id, Arrival arrival) {
  const Message& message = messages_[id];
  Seconds overhead = protocol_.receive_overhead * message.repeats;
  if (message.sender != none) {
    inboxes_.deliver(message.sender, arrival);
  }
  if (message.is_eager &&
      paths_[message.path].leaves_node) { // inside a node, the flow itself is the copy out of the buffer
    overhead += message.bytes / protocol_.eager_copy_rate;
  }
  if (message.receiver != none) {
    arrival.overhead = static_cast<float>(overhead);
    inboxes_.deliver(message.receiver, arrival);
  }
  ledgers_.drop(arrival.ledger);
  paths_.let_go(message.path);
  messages_.remove(id);
}

} // namespace fabricast
