#pragma once

#include <span>
#include <vector>

#include <boost/container/small_vector.hpp>

#include "sim/containers/heap.hpp"
#include "sim/containers/pool.hpp"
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
    Cause limit;
  };

  FairShare(std::span<const Link> links, double tolerance);

  void add_path(std::span<const LinkId> links);
  void start(FlowId flow, PathId path, double bytes, Seconds now);

  Seconds next_event() const { return agenda_.empty() ? unlimited : agenda_.top().key; }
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

  struct PathState {
    std::int32_t first_hop = 0;
    std::int16_t hops = 0;
    std::int8_t owner_crossings = 0; // a path may cross a link twice
    Cause blamed = Cause::fabric;
    LinkId owner = none;
    std::int32_t place = 0; // in the owner's `ends`
    double flows = 0;
    BytesPerSecond booked = 0; // for each flow
    double offset_bytes = 0;   // the owner's `served_bytes` less the path's own
    double smallest_bytes = 0;
    Seconds owned_since = 0;
    Seconds blame_lead = 0;
    Seconds booked_at = 0;
    double booked_served = 0;
    Heap<boost::container::small_vector<HeapEntry, 1>> ends; // of flows, in bytes served to the path
  };

  struct alignas(64) LinkState {
    BytesPerSecond level = unlimited;
    BytesPerSecond spare = 0;          // bandwidth less bookings
    double owned = 0;                  // flows
    double flows = 0;                  // owned or not
    BytesPerSecond fastest = 0;        // no booking on the link is above it
    double smallest_bytes = unlimited; // no message on the link is below it
    BytesPerSecond bandwidth = 0;
    std::int32_t place = none; // in `agenda_`
    bool touched = false;
    Cause kind = Cause::fabric;

    BytesPerSecond slowest = unlimited; // no booking of an owned path is below it
    BytesPerSecond ceiling = unlimited; // on the level: this stands for the flow limits of other links
    double served_bytes = 0;            // to each owned flow
    Seconds updated = 0;
    BytesPerSecond drift = 0; // how far a booking may be from the true rate
    double misplaced_bytes = 0;
    Seconds next_end = unlimited;
    Heap<> ends; // of owned paths, in `served_bytes`
    std::vector<Member> members;
  };

  struct Claim {
    PathId path;
    LinkId elsewhere;     // the tightest of the path's other links
    BytesPerSecond limit; // its level
    double flows;
  };

  std::span<Hop> hops_of(const PathState& path) {
    return {&hops_[path.first_hop], static_cast<std::size_t>(path.hops)};
  }
  LinkId ceiling_link(const Link& limiting);
  void add_hop(PathId id, LinkId link);
  void enter(PathId id, std::int32_t hop);
  void leave(const PathState& path);

  LinkId tightest_for_newcomer(const PathState& path, BytesPerSecond& rate);
  void adopt(PathId id, LinkId owner);
  void disown(PathState& path);
  void book(PathState& path, double flows, BytesPerSecond rate);
  void end_flows(LinkId id);
  void solve(LinkId id);
  BytesPerSecond fill(BytesPerSecond bandwidth);

  void touch(LinkId id);
  void reschedule();
  static BytesPerSecond level_of(const LinkState& link);
  void weigh_blame(PathState& path) const;

  auto path_mover() {
    return [this](PathId id, std::size_t place) { paths_[id].place = static_cast<std::int32_t>(place); };
  }

  std::span<const Link> specs_;
  double tolerance_;
  LinkFilter filter_;
  std::vector<LinkState> links_; // the platform's, then one for each distinct flow limit
  std::vector<PathState> paths_;
  std::vector<Hop> hops_;
  Heap<> agenda_; // links, by their next end or solve
  Seconds now_ = 0;
  std::int64_t solves_ = 0;

  std::vector<LinkId> touched_;
  std::vector<Claim> claims_;
  std::vector<Ended> ended_;
};

} // namespace fabricast
