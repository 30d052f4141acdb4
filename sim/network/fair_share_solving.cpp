// Solving one link.

#include <algorithm>
#include <cmath>
#include <utility>

#include "sim/network/fair_share.hpp"

namespace fabricast {

/// Shares out one link exactly, given the levels of the others.
void FairShare::solve(LinkId id) {
  ++solves_;
  Load& link = loads_[id];
  Service& service = services_[id];
  const BytesPerSecond true_overload = gather_claims(id) - link.bandwidth;
  const BytesPerSecond level = fill(link.bandwidth);
  tolerance_.count_solve(claims_.size());

  link.fastest = 0;
  link.smallest_bytes = unlimited;
  service.slowest = unlimited;
  service.misplaced_bytes = 0;
  bool is_settled = true;
  for (const auto [member, flows, elsewhere] : claims_) {
    PathState& path = paths_[member];
    const Booking due{elsewhere.rate < level ? elsewhere.link : id, flows, std::min(elsewhere.rate, level)};
    if (due.owner != path.booking.owner) {
      hand_over(member, due);
    } else if (std::abs(due.rate - path.booking.rate) >= slack_part * tolerance_.part() * due.rate) {
      book(path, due);
    } else {
      const auto booked = static_cast<float>(path.booking.rate);
      link.fastest = std::max(link.fastest, booked);
      link.smallest_bytes = std::min(link.smallest_bytes, path.smallest_bytes);
      service.slowest = due.owner == id ? std::min(service.slowest, booked) : service.slowest;
      continue;
    }
    is_settled = false;
  }
  if (is_settled) { // solving again would change nothing either, until the next booking
    link.smallest_bytes = unlimited;
  }
  // The link has let too much through, unless outdated bookings only made it seem so.
  if (service.debt_bytes > 0 && link.owned > 0) {
    const double true_bytes = std::max(0.0, true_overload) * service.overloaded_for;
    service.served_bytes -= std::min<double>(service.debt_bytes, true_bytes) / link.flows;
  }
  service.debt_bytes = 0;
}

/// Finds what limits each of the link's paths elsewhere, and returns the sum of their present rates.
BytesPerSecond FairShare::gather_claims(LinkId id) {
  Load& link = loads_[id];
  drop_past_members(link);
  const std::span<const Member> members = members_[link.members];
  if (outgrows_cache()) {
    expect_members(members);
  }
  BytesPerSecond carried = 0;
  claims_.clear();
  const BytesPerSecond own_level = std::exchange(link.level, unlimited); // so that it is no path's other limit
  for (const Member& member : members) {
    const PathState& path = paths_[member.path];
    const LinkId owner = path.booking.owner; // if that is another link, it looks after the path's limits
    const Limit limit =
        owner == id ? tightest(path, [](const Load& hop) { return hop.level; }) : Limit{owner, loads_[owner].level};
    carried += path.booking.flows * (owner == id ? own_level : limit.rate);
    claims_.push_back({member.path, path.booking.flows, limit});
    if (limit.link != none) {
      prefetch(services_[limit.link]);
    }
  }
  link.level = own_level;
  return carried;
}

void FairShare::expect_members(std::span<const Member> members) const {
  for (const Lead lead : {Lead::far, Lead::middle, Lead::near}) {
    for (const Member& member : members) {
      expect(member.path, lead);
    }
  }
}

/// The level at which the claims use up `bandwidth`; unlimited if they cannot.
BytesPerSecond FairShare::fill(BytesPerSecond bandwidth) {
  // Each pass leaves out the claims that are limited below the last pass's level, which can only raise it.
  for (BytesPerSecond level = 0;;) {
    BytesPerSecond left = bandwidth;
    double sharers = 0;
    for (const Claim& claim : claims_) {
      const bool limited = claim.elsewhere.rate < level;
      left -= limited ? claim.elsewhere.rate * claim.flows : 0;
      sharers += limited ? 0 : claim.flows;
    }
    if (sharers == 0) {
      return unlimited;
    }
    if (left / sharers <= level) {
      return level;
    }
    level = left / sharers;
  }
}

void FairShare::hand_over(PathId id, const Booking& booking) {
  PathState& path = paths_[id];
  touch(path.booking.owner);
  Service& former = services_[path.booking.owner];
  ends_[former.ends].erase(end_places_[id], mover(end_places_));
  path.offset_bytes -= former.served_bytes;
  if ((blame(path) == former.kind) != (path.blamed == services_[booking.owner].kind)) {
    path.blame_tied_at = 2 * now_ - path.blame_tied_at; // the same lead, which now runs the other way
  }
  book(path, booking);
  adopt(id, booking.owner);
}

} // namespace fabricast
