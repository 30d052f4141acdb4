#pragma once

#include <set>

#include "workloads/traces/region.hpp"

namespace fabricast::traces {

inline constexpr std::int64_t most_lanes_in_all = 1 << 22;

/// A rank's place in a communicator.
struct Membership {
  const Communicator* communicator = nullptr;
  std::int32_t position = 0;

  int size() const { return static_cast<int>(communicator->members.size()); }
};

/// A list of members, and the communicators that have it. Every member declares them, so that must cost little.
class Roster {
public:
  Roster(const std::vector<Rank>& members, Rank ranks);

  /// Throws InputError for a rank that is no member.
  std::int32_t position_of(Rank rank) const;

private:
  friend class Builder;
  using Position = std::pair<Rank, std::int32_t>;

  const std::vector<Rank>* members_ = nullptr;
  std::vector<Position> positions_; // sorted
  std::map<std::int64_t, const Communicator*> by_key_;
};

/// Stands for a request that has been started.
struct Ticket {
  std::uint32_t post = 0; // of a message
  std::int32_t side = -1; // of a collective: the side lane that runs it
  std::int32_t channel = 0;
  bool is_receive = false;
  bool is_wildcard = false;
};

class Builder;

/// Turns one rank's calls, as MPI knows them, into operations. Errors are InputErrors, to which readers add the place.
class RankBuilder {
public:
  RankBuilder(Builder& whole, Rank rank) : whole_(&whole), rank_(rank) {}

  /// Later calls go to this lane. A ticket is good only on the lane that gave it.
  void use_lane(int lane);
  /// Starts a call: the next records stand at `line` and count as `activity`.
  void begin(std::uint32_t line, Activity activity, Seconds took = 0);
  void enter_phase(std::string_view name);
  void leave_phase(std::string_view name);

  /// Compute, a copy, a mark, a signal, or a wait for one.
  void add(const Operation& operation);
  /// A whole call that is nothing but its measured time.
  void measured(std::uint32_t line, Seconds time, Activity activity = Activity::compute);
  void unsupported(std::uint32_t line, std::string_view name, Seconds time);
  std::int32_t new_channel() { return channels_++; }

  // Peers are positions in the communicator, and a tag may be `any_tag`. A request need never be waited for.
  Ticket send(op::Send send, const Membership& within);
  Ticket receive(op::Receive receive, const Membership& within);
  /// Says which message a receive took; `from` is a rank of the world.
  void resolve(Ticket& ticket, Rank from, std::int32_t tag);
  void cancel(Ticket& ticket);
  void collective(op::Collective collective, const Membership& within);
  Ticket start_collective(op::Collective collective, const Membership& within);
  void wait(std::span<const Ticket> tickets);
  void wait(const Ticket& ticket) { wait({&ticket, 1}); }

private:
  /// Runs the non-blocking collectives of one communicator, in order.
  struct SideLane {
    int lane = 0;
    std::int32_t start_channel = 0;
    const Communicator* communicator = nullptr;
    int running = 0;
    std::vector<std::int32_t> free_channels;
  };

  struct FreeGroup {
    Group group = 0;
    std::uint32_t since_post = 0;
  };

  /// The groups of a lane, as a queue in the order of their last wait.
  struct Groups {
    std::vector<FreeGroup> queue;
    std::size_t oldest = 0;
    Group count = 0;
  };

  RecordedLane& lane_at(int lane);
  void append(int lane, const Operation& operation, std::int32_t communicator = 0);
  Ticket post(const Operation& operation, const Membership& within, std::int32_t tag);
  void amend(Ticket& ticket, const Amendment& amendment);
  Group group_free_since(std::uint32_t post);
  SideLane& side_lane_for(const Communicator& communicator);
  void add_collective(int lane, op::Collective collective, const Membership& within);

  Builder* whole_;
  Rank rank_;
  int lane_ = 0;
  std::uint32_t line_ = 0;
  Activity activity_ = Activity::compute;
  Seconds took_ = 0;  // not yet given to a record
  Seconds clock_ = 0; // of the recorded run
  int phase_depth_ = 0;
  bool is_selected_ = true;
  std::int32_t channels_ = 0;
  std::vector<Groups> groups_; // by lane
  std::vector<SideLane> side_lanes_;
};

/// Gathers a recording from a reader, and checks it as a whole.
class Builder {
public:
  Builder(Rank ranks, Region region);
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;

  Rank ranks() const { return static_cast<Rank>(ranks_.size()); }
  RankBuilder& rank(Rank rank) { return ranks_[rank]; }
  const Region& region() const { return region_; }
  Recording& recording() { return recording_; }

  Membership world(Rank rank) const { return {&recording_.communicators.front(), rank}; }
  /// The same members give the same roster.
  Roster& roster(const std::vector<Rank>& members);
  /// The same roster with the same `key` gives the same communicator.
  Membership membership(Roster& roster, std::int64_t key, Rank rank);

  /// Refuses mismatched collectives and an empty region.
  Recording finish();

private:
  friend RankBuilder;

  const Communicator& add_communicator(std::vector<Rank> members);
  /// Another with the same members, which non-blocking collectives use so as not to meet the blocking ones.
  const Communicator& twin_of(const Communicator& communicator);
  void count_bytes(double bytes);
  void check_region() const;

  Region region_;
  Recording recording_;
  std::vector<RankBuilder> ranks_;
  std::map<std::vector<Rank>, Roster> rosters_;
  std::map<const Communicator*, const Communicator*> twins_;
  std::vector<std::vector<std::size_t>> digests_; // of the collectives called, by communicator and position
  std::set<std::string, std::less<>> phases_;
  Seconds longest_clock_ = 0;
  double bytes_ = 0;
};

} // namespace fabricast::traces
