#include <algorithm>

#include <boost/container_hash/hash.hpp>

#include "sim/errors.hpp"
#include "workloads/traces/builder.hpp"
#include "workloads/traces/diagnosis.hpp"

namespace fabricast::traces {
namespace {

constexpr Group never_awaited = 0;
constexpr Group always_empty = 1;
constexpr Group first_free_group = 2;

Rank world_rank(const Membership& within, std::int32_t position) {
  if (position < 0 || position >= within.size()) {
    throw InputError("there is no rank {} in a communicator of {}", position, within.size());
  }
  return within.communicator->members[position];
}

/// Their sum.
double check_blocks(const Blocks& blocks, const Membership& within) {
  if (!blocks.counts.empty() && std::ssize(blocks.counts) != within.size()) {
    throw InputError("{} sizes are listed for a communicator of {}", blocks.counts.size(), within.size());
  }
  double sum = 0;
  for (const std::int64_t count : blocks.counts) {
    const double bytes = static_cast<double>(count) * blocks.unit;
    if (bytes > most_message_bytes) {
      throw InputError("a block of {:g} bytes is above the limit of {}", bytes, most_message_bytes);
    }
    sum += bytes;
  }
  return sum;
}

/// An exchange among neighbours lists mostly zeros, which would cost every rank memory for all the others.
Blocks without_zeros(const Blocks& blocks, BlockList& list) {
  constexpr std::ptrdiff_t members_for_each_listed = 4;
  const std::ptrdiff_t listed = std::ssize(blocks.counts) - std::ranges::count(blocks.counts, 0);
  if (listed == 0 || listed * members_for_each_listed > std::ssize(blocks.counts)) {
    return blocks;
  }
  for (std::int32_t position = 0; position < std::ssize(blocks.counts); ++position) {
    if (blocks.counts[position] != 0) {
      list.counts.push_back(blocks.counts[position]);
      list.positions.push_back(position);
    }
  }
  return list.view(blocks.unit);
}

} // namespace

RecordedLane& RankBuilder::lane_at(int lane) {
  Recording& recording = whole_->recording_;
  std::vector<RecordedLane>& lanes = recording.ranks[rank_].lanes;
  if (lane >= std::ssize(lanes)) {
    if ((lane + 1L) * whole_->ranks() > most_lanes_in_all) {
      throw InputError("rank {} does {} things side by side; with {} ranks the limit is {}", rank_, lane + 1,
                       whole_->ranks(), most_lanes_in_all / whole_->ranks());
    }
    lanes.resize(lane + 1);
    groups_.resize(lane + 1);
    recording.lanes = std::max(recording.lanes, lane + 1);
  }
  return lanes[lane];
}

void RankBuilder::use_lane(int lane) {
  if (lane > 0 && !side_lanes_.empty()) {
    throw InputError("a rank cannot have both lanes and non-blocking collectives");
  }
  lane_at(lane);
  lane_ = lane;
}

void RankBuilder::begin(std::uint32_t line, Activity activity, Seconds took) {
  const Region& region = whole_->region_;
  const Seconds start = std::exchange(clock_, clock_ + took);
  line_ = line;
  activity_ = activity;
  is_selected_ = (!region.phase || phase_depth_ > 0) && clock_ >= region.from && start < region.to;
  took_ = !is_selected_ ? 0 : region.is_window() ? std::min(clock_, region.to) - std::max(start, region.from) : took;
  whole_->longest_clock_ = std::max(whole_->longest_clock_, clock_);
}

void RankBuilder::enter_phase(std::string_view name) {
  if (const std::optional<std::string>& wanted = whole_->region_.phase) {
    phase_depth_ += name == *wanted ? 1 : 0;
    if (!whole_->phases_.contains(name)) {
      whole_->phases_.emplace(name);
    }
  }
}

void RankBuilder::leave_phase(std::string_view name) {
  phase_depth_ -= name == whole_->region_.phase ? 1 : 0;
}

void RankBuilder::append(int lane, const Operation& operation, std::int32_t communicator) {
  RecordedLane& recorded = lane_at(lane);
  const auto took_s = static_cast<float>(std::exchange(took_, 0));
  whole_->recording_.tape.append(recorded.track, {operation, line_, communicator, took_s, activity_, is_selected_});
  ++recorded.length;
}

void RankBuilder::add(const Operation& operation) {
  const bool orders_lanes =
      std::holds_alternative<op::Signal>(operation) || std::holds_alternative<op::Await>(operation);
  if (is_selected_ || orders_lanes) {
    append(lane_, operation);
  }
}

void RankBuilder::measured(std::uint32_t line, Seconds time, Activity activity) {
  begin(line, activity, time);
  add(op::Delay{took_});
}

void RankBuilder::unsupported(std::uint32_t line, std::string_view name, Seconds time) {
  measured(line, time, Activity::unsupported);
  if (is_selected_) {
    ++whole_->recording_.unsupported[std::string(name)];
  }
}

Ticket RankBuilder::post(const Operation& operation, const Membership& within, std::int32_t tag) {
  append(lane_, operation, within.communicator->id);
  whole_->recording_.largest_tag = std::max(whole_->recording_.largest_tag, tag);
  return {static_cast<std::uint32_t>(lane_at(lane_).groups.size())};
}

Ticket RankBuilder::send(op::Send send, const Membership& within) {
  send.to = world_rank(within, send.to);
  send.group = later_group;
  if (send.bytes > most_message_bytes) {
    throw InputError("a message of {} bytes is above the limit of {}", send.bytes, most_message_bytes);
  }
  whole_->count_bytes(static_cast<double>(send.bytes) * send.repeats);
  const Ticket ticket = post(send, within, send.tag);
  lane_at(lane_).groups.push_back(never_awaited);
  return ticket;
}

Ticket RankBuilder::receive(op::Receive receive, const Membership& within) {
  receive.from = receive.from == any_rank ? any_rank : world_rank(within, receive.from);
  receive.group = receive.one_by_one ? receive.group : later_group;
  Ticket ticket = post(receive, within, receive.tag);
  ticket.is_receive = true;
  ticket.is_wildcard = receive.from == any_rank || receive.tag == any_tag;
  whole_->recording_.wildcards += ticket.is_wildcard ? 1 : 0;
  if (!receive.one_by_one) {
    lane_at(lane_).groups.push_back(never_awaited);
  }
  return ticket;
}

void RankBuilder::amend(Ticket& ticket, const Amendment& amendment) {
  if (!std::exchange(ticket.is_receive, false)) {
    throw InputError("only a receive can be matched or cancelled, and only once");
  }
  whole_->recording_.wildcards -= ticket.is_wildcard ? 1 : 0;
  whole_->recording_.largest_tag = std::max(whole_->recording_.largest_tag, amendment.tag);
  lane_at(lane_).amendments.push_back(amendment);
}

void RankBuilder::resolve(Ticket& ticket, Rank from, std::int32_t tag) {
  amend(ticket, {ticket.post, from, tag});
}

void RankBuilder::cancel(Ticket& ticket) {
  amend(ticket, {.post = ticket.post, .is_cancelled = true});
}

/// Requests that are waited for together share a group, which keeps the replay of a large exchange small and quick.
Group RankBuilder::group_free_since(std::uint32_t post) {
  Groups& groups = groups_[lane_];
  const bool reuses = groups.oldest < groups.queue.size() && groups.queue[groups.oldest].since_post <= post;
  const Group group = reuses ? groups.queue[groups.oldest++].group : first_free_group + groups.count++;
  if (2 * groups.oldest > groups.queue.size()) {
    groups.queue.erase(groups.queue.begin(), groups.queue.begin() + static_cast<int>(std::exchange(groups.oldest, 0)));
  }
  groups.queue.push_back({group, static_cast<std::uint32_t>(lane_at(lane_).groups.size())});
  return group;
}

void RankBuilder::wait(std::span<const Ticket> tickets) {
  std::optional<std::uint32_t> first_post;
  for (const Ticket& ticket : tickets) {
    if (ticket.side < 0) {
      first_post = std::min(ticket.post, first_post.value_or(ticket.post));
    }
  }
  const Group group = first_post ? group_free_since(*first_post) : always_empty;
  append(lane_, op::Wait{group});
  for (const Ticket& ticket : tickets) {
    if (ticket.side < 0) {
      lane_at(lane_).groups[ticket.post] = group;
    } else {
      append(lane_, op::Await{ticket.channel});
      --side_lanes_[ticket.side].running;
      side_lanes_[ticket.side].free_channels.push_back(ticket.channel);
    }
  }
}

void RankBuilder::add_collective(int lane, op::Collective collective, const Membership& within) {
  world_rank(within, collective.root);
  if (collective.bytes > most_message_bytes) {
    throw InputError("a collective of {} bytes is above the limit of {}", collective.bytes, most_message_bytes);
  }
  whole_->count_bytes(static_cast<double>(collective.bytes) * within.size() + check_blocks(collective.sent, within) +
                      check_blocks(collective.received, within));
  collective.position = within.position;
  boost::hash_combine(whole_->digests_[within.communicator->id][within.position], signature_of(collective));
  BlockList sent;
  BlockList received;
  if (collective.kind == CollectiveKind::alltoallv) {
    collective.sent = without_zeros(collective.sent, sent);
    collective.received = without_zeros(collective.received, received);
  }
  append(lane, collective, within.communicator->id);
}

void RankBuilder::collective(op::Collective collective, const Membership& within) {
  add_collective(lane_, collective, within);
}

RankBuilder::SideLane& RankBuilder::side_lane_for(const Communicator& communicator) {
  auto side = std::ranges::find(side_lanes_, &communicator, &SideLane::communicator);
  if (side == side_lanes_.end()) {
    side = std::ranges::find(side_lanes_, 0, &SideLane::running);
  }
  if (side == side_lanes_.end()) {
    if (groups_.size() > side_lanes_.size() + 1) {
      throw InputError("a rank cannot have both lanes and non-blocking collectives");
    }
    side = side_lanes_.insert(side, {static_cast<int>(side_lanes_.size()) + 1, new_channel()});
  }
  side->communicator = &communicator;
  return *side;
}

Ticket RankBuilder::start_collective(op::Collective collective, const Membership& within) {
  const Communicator& twin = whole_->twin_of(*within.communicator);
  SideLane& side = side_lane_for(twin);
  if (side.free_channels.empty()) {
    side.free_channels.push_back(new_channel());
  }
  const Ticket ticket{.side = side.lane - 1, .channel = side.free_channels.back()};
  side.free_channels.pop_back();
  ++side.running;
  append(lane_, op::Signal{side.start_channel});
  append(side.lane, op::Await{side.start_channel});
  add_collective(side.lane, collective, {&twin, within.position});
  append(side.lane, op::Signal{ticket.channel});
  return ticket;
}

} // namespace fabricast::traces
