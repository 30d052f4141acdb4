#include "workloads/traces/builder.hpp"

#include <algorithm>
#include <numeric>

#include "workloads/limits.hpp"
#include "workloads/traces/diagnosis.hpp"

namespace fabricast::traces {

Roster::Roster(const std::vector<Rank>& members, Rank ranks) {
  for (const Rank member : members) {
    positions_.emplace_back(member, positions_.size());
  }
  std::ranges::sort(positions_);
  if (members.empty() || positions_.front().first < 0 || positions_.back().first >= ranks ||
      std::ranges::adjacent_find(positions_, {}, &Position::first) != positions_.end()) {
    throw InputError("a communicator needs members that are different ranks from 0 to {}", ranks - 1);
  }
}

std::int32_t Roster::position_of(Rank rank) const {
  const auto found = std::ranges::lower_bound(positions_, rank, {}, &Position::first);
  if (found == positions_.end() || found->first != rank) {
    throw InputError("rank {} is not a member of this communicator", rank);
  }
  return found->second;
}

Builder::Builder(Rank ranks, Region region) : region_(std::move(region)) {
  recording_.ranks.resize(ranks);
  ranks_.reserve(ranks);
  for (Rank rank = 0; rank < ranks; ++rank) {
    ranks_.emplace_back(*this, rank);
  }
  std::vector<Rank> all(ranks);
  std::iota(all.begin(), all.end(), 0);
  add_communicator(std::move(all));
}

const Communicator& Builder::add_communicator(std::vector<Rank> members) {
  digests_.emplace_back(members.size());
  recording_.communicators.push_back({static_cast<std::int32_t>(recording_.communicators.size()), std::move(members)});
  return recording_.communicators.back();
}

Roster& Builder::roster(const std::vector<Rank>& members) {
  const auto [entry, is_new] = rosters_.try_emplace(members, members, ranks());
  entry->second.members_ = &entry->first;
  return entry->second;
}

Membership Builder::membership(Roster& roster, std::int64_t key, Rank rank) {
  const Communicator*& communicator = roster.by_key_[key];
  if (communicator == nullptr) {
    communicator = &add_communicator(*roster.members_);
  }
  return {communicator, roster.position_of(rank)};
}

const Communicator& Builder::twin_of(const Communicator& communicator) {
  const Communicator*& twin = twins_[&communicator];
  if (twin == nullptr) {
    twin = &add_communicator(communicator.members);
  }
  return *twin;
}

void Builder::count_bytes(double bytes) {
  bytes_ += bytes;
  if (bytes_ > most_bytes) {
    throw InputError("the trace moves more than {:g} bytes, which is more than can be counted", most_bytes);
  }
}

void Builder::check_region() const {
  if (region_.phase && !phases_.contains(*region_.phase)) {
    throw InputError("--region: {}", unknown_name("phase", *region_.phase, {phases_.begin(), phases_.end()}));
  }
  if (region_.is_window() && !recording_.has_times) {
    throw InputError("--region: this trace has no measured times, so a window selects nothing");
  }
  if (region_.is_window() && region_.from >= longest_clock_) {
    throw InputError("--region: the recorded run ends at {}", format_quantity(longest_clock_, Dimension::time));
  }
}

Recording Builder::finish() {
  for (RecordedRank& rank : recording_.ranks) {
    for (RecordedLane& lane : rank.lanes) {
      std::ranges::sort(lane.amendments, {}, &Amendment::post);
    }
  }
  for (const Communicator& communicator : recording_.communicators) {
    const std::vector<std::size_t>& digests = digests_[communicator.id];
    if (const auto odd = std::ranges::adjacent_find(digests, std::not_equal_to()); odd != digests.end()) {
      const std::size_t position = odd - digests.begin();
      refuse_mismatch(recording_, communicator, communicator.members[position], communicator.members[position + 1]);
    }
  }
  check_region();
  if (!region_.is_all()) {
    cut_to_selection(recording_);
  }
  return std::move(recording_);
}

} // namespace fabricast::traces
