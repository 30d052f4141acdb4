#pragma once

#include <span>
#include <vector>

#include "sim/containers/lists.hpp"
#include "sim/network/backlogs.hpp"
#include "sim/network/link_filter.hpp"

namespace fabricast {

/// Max-min sharing, kept up link by link instead of solved for the whole network.
///
/// Each busy path is *owned* by its bottleneck link, and *books* its rate on the others. A link gives what is not
/// booked, in equal parts, to the flows that it owns: their rate is its *level*, and one counter of bytes served
/// tells when each ends. So a start or an end takes effect on its bottleneck at once. What lags is the bookings and
/// the choice of owner. A link is *solved* to renew them, when the rates on it have been off for long enough to
/// misplace `tolerance` of its smallest message. What it carried beyond its bandwidth meanwhile is a *debt*, which the
/// flows that it owns then pay back.
///
/// A limit on each flow's rate is a *ceiling*: an extra link with a fixed level, which owns paths but is not booked.
class FairShare {
public:
  struct Ended {
    FlowId flow;
    PathId path;
    Cause limit;
  };

  FairShare(std::span<const Link> links, Tolerance tolerance);

  void expect_route(std::span<const LinkId> route) const {
    for (const LinkId link : route) {
      filter_.expect(link);
    }
  }
  void add_path(PathId id, std::span<const LinkId> route, Seconds now);
  std::span<const LinkId> links_of(PathId id) const { return routes_[paths_[id].route]; }
  void start(FlowId flow, PathId id, double bytes, Seconds now);

  bool admits_early(PathId id, double bytes, Seconds lead) const;
  void expect(PathId id, Lead lead) const {
    const PathState& path = paths_[id];
    if (lead <= Lead::far) {
      prefetch(path);
    } else if (lead == Lead::middle) {
      prefetch_at(routes_[path.route].data());
      if (path.booking.flows > 0) {
        backlogs_.expect(id);
      }
    } else {
      expect_hops(path);
    }
  }

  /// Must be asked before time goes on.
  Seconds next_event() {
    if (!touched_.empty() || !stirred_.empty()) {
      reschedule();
    }
    return agenda_.least();
  }
  /// Goes on to `next_event()`. The flows that ended there, if any, are valid until the next call.
  std::span<const Ended> step();

  std::int64_t solves() const { return solves_; }

private:
  /// Rates, or byte counts, closer than this in relative terms are the same.
  static constexpr double rounding = 1e-10;

  /// Parts of the tolerance: what a flow may get by starting early, and how far a level and a booking may differ.
  static constexpr double early_part = 0.05;
  static constexpr double slack_part = 0.4;

  struct Booking {
    LinkId owner = none;
    std::int32_t flows = 0;
    BytesPerSecond rate = 0; // of each
  };

  struct alignas(cache_line_bytes) PathState {
    Booking booking;
    double offset_bytes = 0;     // the owner's `served_bytes` less the path's own
    double first_end_bytes = 0;  // in bytes served to the path
    Seconds blame_tied_at = 0;   // see `blame`
    List route;                  // its hops come first
    std::uint32_t hops : 23 = 0; // the links that matter
    bool may_repeat_a_link : 1 = false;
    Cause blamed : 8 = Cause::fabric;
    LinkId ceiling = none;
    FlowId first_flow = none;
    float smallest_bytes = 0;
  };
  static_assert(sizeof(PathState) == cache_line_bytes);

  /// A path that was busy on a link. It still is if it has not been idle since.
  struct Member {
    PathId path;
    std::uint32_t spell;
  };

  /// All that a path reads and writes on a link that it only crosses.
  struct alignas(cache_line_bytes) Load {
    BytesPerSecond bandwidth = unlimited;
    BytesPerSecond level = unlimited;
    BytesPerSecond spare = 0;              // bandwidth less bookings
    BytesPerSecond least_spare = 0;        // while `spare` stays between these two,
    BytesPerSecond most_spare = unlimited; // the level need not follow it at once
    std::int32_t flows = 0;                // owned or not
    std::int32_t owned = 0;                // flows
    float fastest = 0;                     // no booking on the link is above this rate
    float smallest_bytes = unlimited;      // no message on the link is below it
    List members;

    bool is_ceiling() const { return bandwidth == unlimited; }
  };
  static_assert(sizeof(Load) == cache_line_bytes);

  /// What a link needs to serve the paths that it owns, and to know when it must be solved.
  struct alignas(cache_line_bytes) Service {
    List ends;               // a heap of owned paths, by `served_bytes`
    double served_bytes = 0; // to each owned flow
    Seconds updated = 0;
    Seconds next_end = unlimited;
    float slowest = unlimited; // no booking of an owned path is below this rate
    float drift = 0;           // how far a booked rate may be from the true one
    float misplaced_bytes = 0;
    float overload = 0;        // a rate, going by the bookings
    float overloaded_for = 0;  // seconds, since the debt began
    float debt_bytes = 0;      // carried beyond its bandwidth, and still to be taken from owned flows
    PathId next_to_end = none; // a hint: the top of `ends`
    Cause kind = Cause::fabric;
    bool touched = false;
  };
  static_assert(sizeof(Service) == cache_line_bytes);

  /// The tightest of some links, and the rate that it allows.
  struct Limit {
    LinkId link = none;
    BytesPerSecond rate = unlimited;
  };

  struct Claim {
    PathId path;
    std::int32_t flows;
    Limit elsewhere;
  };

  LinkId add_link(const Link& link);
  LinkId ceiling_for(std::span<const LinkId> route);
  std::span<const LinkId> hops_of(const PathState& path) const { return routes_[path.route].first(path.hops); }
  void expect_hops(const PathState& path) const {
    for (const LinkId hop : hops_of(path)) {
      prefetch(loads_[hop]);
    }
  }
  std::span<const LinkId> find_new_hops(PathState& path);
  void extend_members_of(LinkId id);

  void enter(PathId id, std::span<const LinkId> hops);
  void leave(PathId id);
  void drop_past_members(Load& link);

  template <class Rate>
  Limit tightest(const PathState& path, Rate rate_on) const;
  void adopt(PathId id, LinkId owner);
  void book(PathState& path, const Booking& booking);
  void rebook(std::span<const LinkId> hops, Booking before, Booking after, float smallest_bytes);
  void end_flows(LinkId owner);

  void solve(LinkId id);
  BytesPerSecond gather_claims(LinkId id);
  BytesPerSecond fill(BytesPerSecond bandwidth);
  void hand_over(PathId id, const Booking& booking);
  Cause blame(PathState& path) const;

  bool outgrows_cache() const { return busy_paths_ >= fewest_paths_to_prefetch; }
  void expect_members(std::span<const Member> members) const;
  void touch(LinkId id);
  void reschedule();
  void expect_event(LinkId id, Lead lead) const;
  Seconds reckon(Load& link, Service& service);
  static BytesPerSecond level_with(const Load& link, int newcomers);

  static auto mover(LargeVector<std::int32_t>& places) {
    return [&places](std::int32_t id, std::size_t place) { places[id] = static_cast<std::int32_t>(place); };
  }

  std::span<const Link> specs_;
  Tolerance tolerance_;
  LinkFilter filter_;

  // By link: the platform's, then the ceilings. What is read at random, and alone, is kept apart to stay in cache.
  LargeVector<Load> loads_;
  LargeVector<Service> services_;
  LargeVector<std::int32_t> agenda_places_;
  Lists<Member> members_;
  Heaps ends_;

  // By path
  LargeVector<PathState> paths_;
  LargeVector<std::int32_t> end_places_; // in the owner's `ends`
  LargeVector<std::uint32_t> spells_;    // how often it has gone idle
  Lists<LinkId> routes_;
  Backlogs backlogs_;

  Heap agenda_; // links, by their next end or solve
  Seconds now_ = 0;
  std::size_t busy_paths_ = 0;
  BytesPerSecond lowest_level_ = unlimited; // so far
  std::int64_t solves_ = 0;

  std::vector<LinkId> touched_;
  std::vector<LinkId> stirred_; // by bookings, and still to be touched
  std::vector<Claim> claims_;
  std::vector<Ended> ended_;
};

template <class Rate>
FairShare::Limit FairShare::tightest(const PathState& path, Rate rate_on) const {
  Limit limit{path.ceiling, path.ceiling == none ? unlimited : loads_[path.ceiling].level};
  for (const LinkId hop : hops_of(path)) {
    const BytesPerSecond rate = rate_on(loads_[hop]);
    limit.link ^= (limit.link ^ hop) & -static_cast<LinkId>(rate < limit.rate); // without a branch
    limit.rate = std::min(limit.rate, rate);
  }
  return limit;
}

} // namespace fabricast
