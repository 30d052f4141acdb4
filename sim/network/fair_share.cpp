#include "sim/network/fair_share.hpp"

#include <algorithm>
#include <bitset>
#include <cmath>
#include <utility>

namespace fabricast {
namespace {

/// Rates, or byte counts, closer than this in relative terms are the same.
constexpr double rounding = 1e-10;

/// Parts of the tolerance: what a flow may get by starting early, and how far a level and a booking may lag each other.
constexpr double early_part = 0.05;
constexpr double slack_part = 0.4;

/// A smaller relative drift is never solved for: chasing it would carry every event across the whole network.
constexpr double least_drift = 1e-6;

/// Data that is staged in a memory may cross a link twice.
bool may_repeat_a_link(std::span<const LinkId> route) {
  constexpr std::size_t bits = 256; // ids that agree in these bits only cost a count that finds no repeat
  std::bitset<bits> seen;
  for (const LinkId link : route) {
    if (seen[static_cast<std::size_t>(link) % bits]) {
      return true;
    }
    seen[static_cast<std::size_t>(link) % bits] = true;
  }
  return false;
}

} // namespace

// Links and paths

FairShare::FairShare(std::span<const Link> links, double tolerance)
    : specs_(links), tolerance_(tolerance), filter_(links) {
  for (const Link& link : links) {
    add_link(link);
  }
}

LinkId FairShare::add_link(const Link& link) {
  loads_.push_back({.bandwidth = link.bandwidth, .spare = link.bandwidth, .least_spare = -rounding * link.bandwidth});
  services_.push_back({.kind = link.kind});
  agenda_places_.push_back(none);
  return static_cast<LinkId>(loads_.size() - 1);
}

void FairShare::add_path(PathId id, std::span<const LinkId> route, Seconds now) {
  now_ = now;
  if (id == std::ssize(paths_)) {
    paths_.append(1);
    end_places_.append(1);
    spells_.append(1);
    backlogs_.add_path();
  }
  PathState& path = paths_[id];
  routes_.assign(path.route, route);
  path.ceiling = ceiling_for(route);
  for (const LinkId link : route) {
    if (const LinkId guard = filter_.note(link, route); guard != none) {
      extend_members_of(guard);
    }
  }
  path.hops = 0;
  path.may_repeat_a_link = may_repeat_a_link(route);
  find_new_hops(path);
  expect_hops(path);
}

LinkId FairShare::ceiling_for(std::span<const LinkId> route) {
  BytesPerSecond narrowest = unlimited;
  Limit limit;
  for (const LinkId link : route) {
    narrowest = std::min(narrowest, specs_[link].bandwidth);
    limit = specs_[link].flow_limit < limit.rate ? Limit{link, specs_[link].flow_limit} : limit;
  }
  if (limit.rate >= narrowest) {
    return none;
  }
  const Cause kind = specs_[limit.link].kind;
  for (auto id = static_cast<LinkId>(specs_.size()); id < std::ssize(loads_); ++id) {
    if (loads_[id].level == limit.rate && services_[id].kind == kind) {
      return id;
    }
  }
  const LinkId id = add_link({.kind = kind});
  loads_[id].level = limit.rate;
  return id;
}

/// Adds to the path's hops the links that have begun to matter, and returns those.
inline std::span<const LinkId> FairShare::find_new_hops(PathState& path) {
  const std::span<LinkId> others = routes_[path.route].subspan(path.hops);
  std::size_t found = 0;
  for (LinkId& link : others) {
    if (filter_.matters(link)) {
      std::swap(link, others[found++]);
    }
  }
  path.hops += found;
  return others.first(found);
}

/// Books the paths that are busy on a link on their new hops. An idle path finds its own when it next starts.
void FairShare::extend_members_of(LinkId id) {
  drop_past_members(loads_[id]);
  for (std::size_t place = 0; place < loads_[id].members.size; ++place) {
    const PathId member = members_[loads_[id].members][place].path;
    PathState& path = paths_[member];
    const std::span<const LinkId> hops = find_new_hops(path);
    enter(member, hops);
    rebook(hops, {}, path.booking, path.smallest_bytes);
  }
}

inline void FairShare::enter(PathId id, std::span<const LinkId> hops) {
  const Member member{id, spells_[id]};
  for (const LinkId hop : hops) {
    Load& link = loads_[hop];
    if (link.members.size == Lists<Member>::room(link.members)) {
      drop_past_members(link);
      members_.reserve(link.members, std::size_t{2} * link.members.size);
    }
    members_.push_back(link.members, member);
  }
}

/// The path stays on its links' lists until they are next read: finding it there would cost a cache miss for each.
inline void FairShare::leave(PathId id) {
  ++spells_[id];
  --busy_paths_;
  for (const LinkId hop : hops_of(paths_[id])) {
    if (Load& link = loads_[hop]; link.flows == 0) {
      link.members.size = 0;
      link.spare = link.bandwidth; // sheds rounding errors
      link.fastest = 0;
      link.smallest_bytes = unlimited;
    }
  }
}

void FairShare::drop_past_members(Load& link) {
  const std::span<Member> members = members_[link.members];
  std::size_t kept = 0;
  for (const Member member : members) { // without a branch, which could not be predicted
    members[kept] = member;
    kept += spells_[member.path] == member.spell ? 1 : 0;
  }
  link.members.size = kept;
}

// Starts and ends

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

void FairShare::start(FlowId flow, PathId id, double bytes, Seconds now) {
  now_ = now;
  PathState& path = paths_[id];
  if (path.booking.flows == 0) {
    find_new_hops(path);
    const auto [owner, rate] = tightest(path, [](const Load& link) { return level_with(link, 1); });
    prefetch(services_[owner]);
    ++busy_paths_;
    enter(id, hops_of(path));
    path.first_flow = flow;
    path.first_end_bytes = bytes;
    path.smallest_bytes = static_cast<float>(bytes);
    path.offset_bytes = 0;
    path.blame_tied_at = now;
    book(path, {owner, 1, rate});
    adopt(id, owner);
    return;
  }
  const LinkId owner = path.booking.owner;
  path.smallest_bytes = std::min(path.smallest_bytes, static_cast<float>(bytes));
  book(path, {owner, path.booking.flows + 1, level_with(loads_[owner], 1)});
  HeapEntry later{services_[owner].served_bytes - path.offset_bytes + bytes, flow};
  if (later.key < path.first_end_bytes) {
    std::swap(later.key, path.first_end_bytes);
    std::swap(later.id, path.first_flow);
    ends_[services_[owner].ends].replace(end_places_[id], {path.first_end_bytes + path.offset_bytes, id},
                                         mover(end_places_));
  }
  backlogs_.push(id, later);
}

bool FairShare::admits_early(PathId id, double bytes, Seconds lead) const {
  const BytesPerSecond allowed = early_part * tolerance_ * bytes / lead;
  return allowed > lowest_level_ && tightest(paths_[id], [](const Load& link) { return link.level; }).rate < allowed;
}

/// The owner must have been touched. While a path has none, `offset_bytes` is minus the bytes served to it.
inline void FairShare::adopt(PathId id, LinkId owner) {
  PathState& path = paths_[id];
  Service& service = services_[owner];
  path.offset_bytes += service.served_bytes;
  ends_[service.ends].push({path.first_end_bytes + path.offset_bytes, id}, mover(end_places_));
}

/// Sets the path's owner, number of flows and rate, on all of its hops.
inline void FairShare::book(PathState& path, const Booking& booking) {
  const std::span<const LinkId> hops = hops_of(path);
  const auto count_as_owned = [&](const Booking& owned, int sign) { // what a link owns is not booked on it
    if (owned.flows > 0) {
      const auto crossings = path.may_repeat_a_link ? std::ranges::count(hops, owned.owner) : 1;
      const std::int32_t flows = sign * owned.flows * static_cast<std::int32_t>(crossings);
      loads_[owned.owner].owned += flows;
      loads_[owned.owner].spare += flows * owned.rate;
    }
  };
  count_as_owned(path.booking, -1);
  count_as_owned(booking, 1);
  rebook(hops, path.booking, booking, path.smallest_bytes);
  path.booking = booking;
  touch(booking.owner);
  float& slowest = services_[booking.owner].slowest;
  slowest = booking.flows > 0 ? std::min(slowest, static_cast<float>(booking.rate)) : slowest;
}

void FairShare::rebook(std::span<const LinkId> hops, Booking before, Booking after, float smallest_bytes) {
  const BytesPerSecond freed = before.flows * before.rate;
  const BytesPerSecond taken = after.flows * after.rate;
  const auto rate = static_cast<float>(after.rate);
  for (const LinkId hop : hops) {
    Load& link = loads_[hop];
    link.flows += after.flows - before.flows;
    link.spare += freed - taken;
    link.fastest = std::max(link.fastest, rate);
    link.smallest_bytes = std::min(link.smallest_bytes, smallest_bytes);
    if (link.spare < link.least_spare || link.spare > link.most_spare) {
      prefetch(services_[hop]);
      stirred_.push_back(hop);
    }
  }
}

std::span<const FairShare::Ended> FairShare::step() {
  const auto [time, link] = agenda_.top();
  now_ = time;
  ended_.clear();
  touch(link);
  if (services_[link].next_end <= time) {
    end_flows(link);
  } else {
    solve(link);
  }
  return ended_;
}

void FairShare::end_flows(LinkId owner) {
  Service& service = services_[owner];
  auto ends = ends_[service.ends];
  service.served_bytes = std::max(service.served_bytes, ends.top().key);
  const double reached = service.served_bytes * (1 + rounding * 1e-3);
  do {
    const PathId id = ends.top().id;
    PathState& path = paths_[id];
    const Cause limit = blame(path);
    std::int32_t flows = path.booking.flows;
    do {
      ended_.push_back({path.first_flow, id, limit});
      if (--flows > 0) {
        const HeapEntry next = backlogs_.pop(id);
        path.first_end_bytes = next.key;
        path.first_flow = next.id;
      }
    } while (flows > 0 && path.first_end_bytes + path.offset_bytes <= reached);
    if (flows > 0) {
      ends.replace(0, {path.first_end_bytes + path.offset_bytes, id}, mover(end_places_));
      book(path, {owner, flows, loads_[owner].level});
    } else {
      ends.erase(0, mover(end_places_));
      book(path, {owner, 0, 0});
      leave(id);
    }
  } while (ends.least() <= reached);
}

// Solving

/// Shares out one link exactly, given the levels of the others.
void FairShare::solve(LinkId id) {
  ++solves_;
  Load& link = loads_[id];
  Service& service = services_[id];
  const BytesPerSecond true_overload = gather_claims(id) - link.bandwidth;
  const BytesPerSecond level = fill(link.bandwidth);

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
    } else if (std::abs(due.rate - path.booking.rate) >= slack_part * tolerance_ * due.rate) {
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
  // While it owned nothing, the link let too much through, unless outdated bookings only made it seem so.
  if (service.debt_bytes > 0 && link.owned > 0) {
    service.served_bytes -= service.debt_bytes * std::clamp(true_overload / service.overload, 0.0, 1.0) / link.flows;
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

/// A running majority vote, by time, on the class of link that has owned the path. The blamed class gains while it
/// owns the path, and loses while another does; so its lead is the time since `blame_tied_at`, or until then.
inline Cause FairShare::blame(PathState& path) const {
  if (path.blame_tied_at <= now_) {
    path.blamed = services_[path.booking.owner].kind;
  }
  return path.blamed;
}

// The agenda

/// Brings the link's counters up to now; this must come before any change to its level.
inline void FairShare::touch(LinkId id) {
  Service& service = services_[id];
  if (service.touched) {
    return;
  }
  service.touched = true;
  touched_.push_back(id);
  const Seconds elapsed = now_ - std::exchange(service.updated, now_);
  service.misplaced_bytes += static_cast<float>(service.drift * elapsed);
  service.debt_bytes += static_cast<float>(service.overload * elapsed);
  service.served_bytes = service.ends.size == 0 ? 0 : service.served_bytes + loads_[id].level * elapsed;
}

/// Outdated bookings must not starve the owned flows: max-min gives each at least an equal share of its bottleneck.
inline BytesPerSecond FairShare::level_with(const Load& link, int newcomers) {
  if (link.is_ceiling()) {
    return link.level;
  }
  return std::max(link.spare / (link.owned + newcomers), link.bandwidth / (link.flows + newcomers));
}

/// Renews the link's level, and returns when it next needs attention.
inline Seconds FairShare::reckon(Load& link, Service& service) {
  if (const auto ends = ends_[service.ends]; !ends.empty()) {
    link.level = level_with(link, 0);
    service.next_to_end = ends.top().id;
    service.next_end = now_ + std::max(0.0, ends.top().key - service.served_bytes) / link.level;
    if (link.is_ceiling()) {
      return service.next_end;
    }
    service.drift = static_cast<float>(std::max(link.fastest - link.level, link.level - service.slowest));
    service.overload = service.debt_bytes = 0;
    const BytesPerSecond slack = slack_part * tolerance_ * link.level * link.owned;
    link.least_spare = link.spare - slack;
    link.most_spare = link.spare + slack;
  } else {
    link.level = link.is_ceiling() ? link.level : unlimited;
    service.next_to_end = none;
    service.next_end = service.slowest = unlimited;
    if (link.spare >= -rounding * link.bandwidth) {
      link.least_spare = -rounding * link.bandwidth;
      link.most_spare = unlimited;
      service.drift = service.misplaced_bytes = service.overload = service.debt_bytes = 0;
      return unlimited;
    }
    service.overload = static_cast<float>(-link.spare);
    service.drift = static_cast<float>(std::min(-link.spare, link.fastest - link.bandwidth / link.flows));
    link.least_spare = link.most_spare = link.spare;
  }
  if (service.drift <= least_drift * link.fastest) {
    service.drift = service.misplaced_bytes = 0;
    return service.next_end;
  }
  const double allowed_bytes = std::max(0.0, tolerance_ * link.smallest_bytes - service.misplaced_bytes);
  return std::min(service.next_end, now_ + allowed_bytes / service.drift);
}

inline void FairShare::expect_event(LinkId id, Lead lead) const {
  const Service& service = services_[id];
  if (lead == Lead::farthest) {
    prefetch(service);
  } else if (lead == Lead::far) {
    prefetch(loads_[id]);
    ends_.expect(service.ends);
  }
  if (lead != Lead::farthest && service.next_to_end != none) {
    expect(service.next_to_end, lead);
    if (lead == Lead::near && paths_[service.next_to_end].booking.flows > 1) {
      backlogs_.expect_pop(service.next_to_end);
    }
  }
}

void FairShare::reschedule() {
  for (const LinkId id : stirred_) {
    touch(id);
  }
  stirred_.clear();
  const auto look_ahead =
      Heap::looking_ahead(outgrows_cache(), [this](LinkId id, Lead lead) { expect_event(id, lead); });
  const auto moved = [=, note_place = mover(agenda_places_)](LinkId id, std::size_t place) {
    note_place(id, place);
    look_ahead(id, place);
  };
  for (const LinkId id : touched_) {
    services_[id].touched = false;
    const Seconds due = reckon(loads_[id], services_[id]);
    lowest_level_ = std::min(lowest_level_, loads_[id].level);
    std::int32_t& place = agenda_places_[id];
    if (due == unlimited) {
      if (place != none) {
        agenda_.erase(std::exchange(place, none), moved);
      }
    } else if (place == none) {
      agenda_.push({due, id}, moved);
    } else {
      agenda_.replace(place, {due, id}, moved);
    }
  }
  touched_.clear();
}

} // namespace fabricast
