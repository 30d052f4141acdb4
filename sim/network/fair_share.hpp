#pragma once

#include <span>
#include <vector>

#include <boost/container/small_vector.hpp>

#include "sim/network/flow_queue.hpp"
#include "sim/network/link_filter.hpp"

namespace fabricast {

/// Max-min sharing, kept up link by link instead of solved for the whole network.
///
/// Each busy path is *owned* by its bottleneck link, and *books* its rate on the others. A link gives what is not
/// booked, in equal parts, to the flows that it owns: their rate is its *level*, and one counter of bytes served
/// tells when each ends. So a start or an end takes effect on its bottleneck at once. What lags is the bookings and
/// the choice of owner. A link is *solved* to renew them, when the rates on it have been off for long enough to
/// misplace `tolerance` of its smallest message.
class FairShare {
public:
  struct Ended {
    FlowId flow;
    PathId path;
    Cause limit;
  };

  FairShare(std::span<const Link> links, double tolerance);

  void add_path(PathId id, std::span<const LinkId> links, Seconds now);
  void forget_paths(const std::vector<bool>& is_forgotten) { filter_.forget_paths(is_forgotten); }
  void start(FlowId flow, PathId path, double bytes, Seconds now);

  bool admits_early(PathId path, double bytes, Seconds lead) const;
  void expect(PathId path) const { prefetch(paths_[path]); }

  /// Must be asked before time goes on.
  Seconds next_event() {
    if (!touched_.empty()) {
      reschedule();
    }
    return agenda_.least();
  }
  /// Goes on to `next_event()`. The flows that ended there, if any, are valid until the next call.
  std::span<const Ended> step();

  std::int64_t solves() const { return solves_; }

private:
  struct Hop {
    LinkId link;
    std::int32_t place; // in the link's `members`
  };

  struct Member {
    PathId path;
    std::int32_t hop;
  };

  struct alignas(cache_line_bytes) PathState {
    LinkId owner = none;
    std::int32_t place = 0; // in the owner's `ends`
    std::int32_t flows = 0; // as booked
    Cause blamed = Cause::fabric;
    BytesPerSecond booked = 0; // for each flow
    double offset_bytes = 0;   // the owner's `served_bytes` less the path's own
    Seconds owned_since = 0;
    float smallest_bytes = 0;
    float blame_lead = 0;
    FlowQueue ends; // in bytes served to the path
    boost::container::small_vector<Hop, 7> hops;
  };

  struct alignas(cache_line_bytes) LinkState {
    BytesPerSecond level = unlimited;
    BytesPerSecond spare = 0;              // bandwidth less bookings
    BytesPerSecond least_spare = 0;        // while `spare` stays between these two,
    BytesPerSecond most_spare = unlimited; // the level need not follow it at once
    double flows = 0;                      // owned or not
    BytesPerSecond fastest = 0;            // no booking on the link is above it
    double smallest_bytes = unlimited;     // no message on the link is below it
    double owned = 0;                      // flows

    BytesPerSecond bandwidth = 0;
    std::vector<Member> members;
    BytesPerSecond slowest = unlimited; // no booking of an owned path is below it
    BytesPerSecond ceiling = unlimited; // on the level: this stands for the flow limits of other links
    std::int32_t place = none;          // in `agenda_`
    bool touched = false;
    Cause kind = Cause::fabric;
    Seconds updated = 0;

    double served_bytes = 0;  // to each owned flow
    BytesPerSecond drift = 0; // how far a booking may be from the true rate
    double misplaced_bytes = 0;
    BytesPerSecond overload = 0;
    double debt_bytes = 0; // carried beyond its bandwidth, and still to be taken from owned flows
    Seconds next_end = unlimited;
    Heap ends; // of owned paths, in `served_bytes`
  };

  struct Claim {
    PathId path;
    LinkId elsewhere;     // the tightest of the path's other links
    BytesPerSecond limit; // its level
    std::int32_t flows;
  };

  LinkId ceiling_link(const Link& limiting);
  void add_hop(PathId id, LinkId link);
  void enter(PathId id, std::int32_t hop);
  void leave(const PathState& path);

  LinkId tightest_for_newcomer(const PathState& path, BytesPerSecond& rate);
  void adopt(PathId id, LinkId owner);
  void disown(PathState& path);
  void book(PathState& path, std::int32_t flows, BytesPerSecond rate);
  void end_flows(LinkId id);
  void solve(LinkId id);
  BytesPerSecond fill(BytesPerSecond bandwidth);

  void touch(LinkId id);
  void reschedule();
  Seconds reckon(LinkState& link) const;
  static BytesPerSecond level_with(const LinkState& link, double newcomers);
  void weigh_blame(PathState& path) const;

  auto path_mover() {
    return [this](PathId id, std::size_t place) { paths_[id].place = static_cast<std::int32_t>(place); };
  }

  std::span<const Link> specs_;
  double tolerance_;
  LinkFilter filter_;
  std::vector<LinkState> links_; // the platform's, then one for each distinct flow limit
  LargeVector<PathState> paths_;
  FlowQueue::Store waiting_;
  Heap agenda_; // links, by their next end or solve
  Seconds now_ = 0;
  BytesPerSecond lowest_level_ = unlimited; // so far
  std::int64_t solves_ = 0;

  std::vector<LinkId> touched_;
  std::vector<Claim> claims_;
  std::vector<Ended> ended_;
};

} // namespace fabricast
