#pragma once

#include "sim/nccl/hop.hpp"
#include "sim/replay/lane.hpp"
#include "sim/replay/transport.hpp"

namespace fabricast {

/// Charges a lane what the library takes to post a send or a receive, and hands the post to the transport.
class Poster {
public:
  Poster(const Allocation& allocation, const Library& library, Transport& transport, Ledgers& ledgers, Inboxes& inboxes)
      : allocation_(allocation), library_(library), transport_(transport), ledgers_(ledgers), inboxes_(inboxes) {}

  void send(Lane& lane, Post& send, bool synchronous) {
    lane.sending_since = std::min(lane.sending_since, lane.clock - lane.network_streak);
    Seconds overhead = library_.protocol.send_overhead;
    send.is_eager |= !synchronous && send.pipeline == none && transport_.is_eager(send.envelope, send.bytes);
    if (send.is_eager) {
      overhead += static_cast<double>(send.bytes) / library_.protocol.eager_copy_rate;
    }
    if (send.is_eager && static_cast<double>(send.bytes) <= library_.protocol.buffered_eager_limit_bytes) {
      send.inbox = none;
    } else if (send.inbox != none) {
      inboxes_.await(send.inbox);
    }
    lane.spend_overhead(overhead * send.repeats * lane.noise(allocation_.noise.jitter));
    send.is_send = true;
    post(lane, send);
  }

  void receive(Lane& lane, Post&& receive) {
    inboxes_.await(receive.inbox);
    post(lane, receive);
  }

private:
  void post(Lane& lane, Post& request) {
    --lane.posts_left;
    // Equal rounds are folded from exchanges in which the peers take turns.
    const Rank peer = request.is_send ? request.envelope.to : request.envelope.from;
    const Rank before = std::exchange(lane.last_peer, peer);
    const int turns = request.repeats - (before == peer || before == none ? 1 : 0);
    lane.spend_overhead(turns * library_.protocol.peer_overhead);
    request.time = lane.clock;
    request.ledger = ledgers_.share(lane.ledger);
    if (library_.is_nccl() && request.is_send) {
      add_nccl_costs(request);
    }
    transport_.post(request);
  }

  void add_nccl_costs(Post& send) {
    const nccl::Hop hop(allocation_, library_.protocol, allocation_.seats[send.envelope.from].endpoint,
                        allocation_.seats[send.envelope.to].endpoint);
    send.efficiency *= static_cast<float>(hop.efficiency);
    send.time += hop.proxy_latency * send.repeats;
    ledgers_.edit(send.ledger)[Cause::latency] += hop.proxy_latency * send.repeats;
  }

  const Allocation& allocation_;
  const Library& library_;
  Transport& transport_;
  Ledgers& ledgers_;
  Inboxes& inboxes_;
};

} // namespace fabricast
