#include "workloads/fft/box_reshape.hpp"

#include <utility>

#include <boost/pending/disjoint_sets.hpp>

namespace fabricast::fft {
namespace {

/// The overlaps of a rank's box, with the ranks that own them in place of the boxes, in ascending order.
std::vector<Overlap> neighbours(Rank rank, const Layout& own, const Layout& other) {
  std::vector<Overlap> found = own.overlaps(rank, other);
  for (Overlap& overlap : found) {
    overlap.box = other.owner(overlap.box);
  }
  std::ranges::sort(found, {}, &Overlap::box);
  return found;
}

} // namespace

BoxReshape::BoxReshape(Layout from, Layout to, Bytes point_bytes, Exchange exchange, std::int32_t first_id)
    : from_(std::move(from)), to_(std::move(to)), point_bytes_(point_bytes) {
  traffic_ = {1.0 * from_.overlapping_pairs(to_), 1.0 * volume(from_.extent()) * point_bytes};
  if (exchange == Exchange::p2p || exchange == Exchange::pipelined) {
    return;
  }
  find_components(first_id);
  Traffic padded;
  for (const Component& component : components_) {
    const double members = component.communicator.members.size();
    padded.messages += members * members;
    padded.bytes += members * members * component.largest_block * point_bytes;
  }
  traffic_ = {padded.messages, exchange == Exchange::alltoall ? padded.bytes : traffic_.bytes};
}

void BoxReshape::find_components(std::int32_t first_id) {
  const Rank ranks = from_.ranks();
  boost::disjoint_sets_with_storage<> sets(ranks);
  std::vector<std::int64_t> largest_sent(ranks);
  for (Rank rank = 0; rank < ranks; ++rank) {
    for (const Overlap& overlap : from_.overlaps(rank, to_)) {
      sets.union_set(rank, to_.owner(overlap.box));
      largest_sent[rank] = std::max(largest_sent[rank], overlap.points);
    }
  }
  std::vector<std::int32_t> component_of_set(ranks, -1);
  for (Rank rank = 0; rank < ranks; ++rank) {
    std::int32_t& index = component_of_set[sets.find_set(rank)];
    if (index < 0) {
      index = static_cast<std::int32_t>(components_.size());
      components_.push_back({{first_id + index}});
    }
    Component& component = components_[index];
    component_of_.push_back(index);
    position_of_.push_back(static_cast<std::int32_t>(component.communicator.members.size()));
    component.communicator.members.push_back(rank);
    component.largest_block = std::max(component.largest_block, largest_sent[rank]);
  }
}

Share BoxReshape::share(Rank rank) const {
  return components_.empty() ? share_among_neighbours(rank) : share_in_component(rank);
}

Share BoxReshape::share_among_neighbours(Rank rank) const {
  std::vector<Overlap> both = neighbours(rank, from_, to_);
  const std::size_t sends = both.size();
  std::ranges::copy(neighbours(rank, to_, from_), std::back_inserter(both));
  Share share;
  share.own_peers.resize(both.size());
  share.own_counts.resize(both.size());
  std::ranges::transform(both, share.own_peers.begin(), &Overlap::box);
  std::ranges::transform(both, share.own_counts.begin(), &Overlap::points);
  const std::span peers(share.own_peers);
  const std::span counts(share.own_counts);
  share.sent = {peers.first(sends), {counts.first(sends), point_bytes_}};
  share.received = {peers.subspan(sends), {counts.subspan(sends), point_bytes_}};
  return share;
}

Share BoxReshape::share_in_component(Rank rank) const {
  const Component& component = components_[component_of_[rank]];
  const std::vector<Rank>& members = component.communicator.members;
  Share share = share_among_neighbours(rank);
  share.communicator = &component.communicator;
  share.padded_bytes = component.largest_block * point_bytes_;
  // The neighbours become the positions that have a count; a component can be far larger than they are.
  for (Rank& peer : share.own_peers) {
    peer = position_of_[peer];
  }
  for (Transfers* transfers : {&share.sent, &share.received}) {
    transfers->bytes.positions = transfers->peers.empty() ? members.data() : transfers->peers.data();
    transfers->peers = members;
  }
  return share;
}

} // namespace fabricast::fft
