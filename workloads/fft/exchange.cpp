#include "workloads/fft/exchange.hpp"

#include <numeric>

namespace fabricast::fft {
namespace {

constexpr Group batch = 0;    // requests that are waited for together
constexpr Group arrivals = 1; // receives that are taken one by one

/// Packing and unpacking read each byte once and write it once.
struct Repack {
  double passes;
  double footprint_bytes;

  op::Compute operator()(double bytes) const {
    return {{.memory_bytes = passes * bytes, .footprint_bytes = footprint_bytes}, Cause::packing};
  }
};

Bytes total(const Transfers& transfers) {
  return std::reduce(transfers.bytes.counts.begin(), transfers.bytes.counts.end()) * transfers.bytes.unit;
}

/// Where `rank` stands, or would stand, among the peers.
std::int32_t place_of(Rank rank, const Transfers& transfers) {
  return static_cast<std::int32_t>(std::ranges::lower_bound(transfers.peers, rank) - transfers.peers.begin());
}

/// Visits the other ranks that have data, going round from `rank`: up for sends, down for receives, so that receives
/// are posted in the order in which they arrive.
class Round {
public:
  enum Way { down = -1, up = 1 };

  Round(const Transfers& transfers, Rank rank, Way way)
      : transfers_(&transfers),
        rank_(rank),
        way_(way),
        left_(static_cast<std::int32_t>(transfers.peers.size())),
        index_(place_of(rank, transfers) - (way == up ? 1 : 0)) {}

  bool advance() {
    const auto count = static_cast<std::int32_t>(transfers_->peers.size());
    while (left_-- > 0) {
      index_ += way_;
      index_ = index_ == count ? 0 : (index_ < 0 ? count - 1 : index_);
      if (peer() != rank_ && bytes() > 0) {
        return true;
      }
    }
    return false;
  }

  Rank peer() const { return transfers_->peers[index_]; }
  Bytes bytes() const { return transfers_->bytes[index_]; }

private:
  const Transfers* transfers_;
  Rank rank_;
  Way way_;
  std::int32_t left_, index_;
};

Stream<Operation> by_collective(Rank rank, Share share, Repack repack, bool padded) {
  co_yield repack(total(share.sent));
  if (share.sent.peers.size() > 1) {
    co_yield op::Collective{.kind = padded ? CollectiveKind::alltoall : CollectiveKind::alltoallv,
                            .communicator = share.communicator,
                            .position = place_of(rank, share.sent),
                            .bytes = padded ? share.padded_bytes : 0,
                            .sent = share.sent.bytes,
                            .received = share.received.bytes};
  }
  co_yield repack(total(share.received));
}

/// cuDecomp's point-to-point backend.
Stream<Operation> all_at_once(Rank rank, Share share, Repack repack) {
  co_yield repack(total(share.sent));
  for (Round from(share.received, rank, Round::down); from.advance();) {
    co_yield op::Receive{.from = from.peer(), .group = batch};
  }
  for (Round to(share.sent, rank, Round::up); to.advance();) {
    co_yield op::Send{.to = to.peer(), .bytes = to.bytes(), .group = batch};
  }
  co_yield op::Wait{batch};
  co_yield repack(total(share.received));
}

/// Packs and sends block by block, and unpacks each block when it arrives.
Stream<Operation> peer_by_peer(Rank rank, Share share, Repack repack, bool blocking_sends) {
  std::int32_t expected = 0;
  Bytes own_bytes = total(share.received);
  for (Round from(share.received, rank, Round::down); from.advance(); ++expected) {
    own_bytes -= from.bytes();
    co_yield op::Receive{.from = from.peer(), .group = arrivals, .one_by_one = true};
  }
  for (Round to(share.sent, rank, Round::up); to.advance();) {
    co_yield repack(to.bytes());
    co_yield op::Send{.to = to.peer(), .bytes = to.bytes(), .group = batch};
    if (blocking_sends) {
      co_yield op::Wait{batch};
    }
  }
  co_yield repack(2.0 * own_bytes); // packed and unpacked while the others travel
  // A program cannot see which block came, so each counts as the mean.
  const double mean_bytes = 1.0 * (total(share.received) - own_bytes) / std::max(expected, 1);
  for (; expected > 0; --expected) {
    co_yield op::WaitAny{arrivals};
    co_yield repack(mean_bytes);
  }
  co_yield op::Wait{batch};
}

} // namespace

Stream<Operation> exchange(const Problem& problem, Rank rank, Share share) {
  const Repack repack{1 + problem.write_passes(), problem.footprint_bytes};
  if (problem.collective()) {
    return by_collective(rank, std::move(share), repack, problem.exchange == Exchange::alltoall);
  }
  if (problem.exchange == Exchange::p2p && problem.decomposition != Decomposition::bricks) {
    return all_at_once(rank, std::move(share), repack);
  }
  return peer_by_peer(rank, std::move(share), repack, problem.exchange == Exchange::p2p);
}

} // namespace fabricast::fft
