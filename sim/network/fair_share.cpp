// The events: starts and ends of flows, and the agenda of links that they change.

#include "sim/network/fair_share.hpp"

#include <algorithm>
#include <utility>

namespace fabricast {
namespace {

/// A smaller relative drift is never solved for: chasing it would carry every event across the whole network.
constexpr double least_drift = 1e-6;

/// A link that is a little too narrow misplaces less than the tolerance, and its flows would end with the debt unpaid.
/// So one that is overloaded by this part of its bandwidth is solved by the time its smallest message is half through.
constexpr double notable_overload = 0.01;
constexpr double latest_solve_part = 0.5;

} // namespace

void FairShare::start(FlowId flow, PathId id, double bytes, Seconds now) {
  now_ = now;
  tolerance_.count_start();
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
  const BytesPerSecond allowed = early_part * tolerance_.part() * bytes / lead;
  return allowed > lowest_level_ && tightest(paths_[id], [](const Load& link) { return link.level; }).rate < allowed;
}

/// The owner must have been touched. While a path has none, `offset_bytes` is minus the bytes served to it.
void FairShare::adopt(PathId id, LinkId owner) {
  PathState& path = paths_[id];
  Service& service = services_[owner];
  path.offset_bytes += service.served_bytes;
  ends_[service.ends].push({path.first_end_bytes + path.offset_bytes, id}, mover(end_places_));
}

/// Sets the path's owner, number of flows and rate, on all of its hops.
void FairShare::book(PathState& path, const Booking& booking) {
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

/// A running majority vote, by time, on the class of link that has owned the path. The blamed class gains while it
/// owns the path, and loses while another does; so its lead is the time since `blame_tied_at`, or until then.
Cause FairShare::blame(PathState& path) const {
  if (path.blame_tied_at <= now_) {
    path.blamed = services_[path.booking.owner].kind;
  }
  return path.blamed;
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

/// Brings the link's counters up to now; this must come before any change to its level.
void FairShare::touch(LinkId id) {
  Service& service = services_[id];
  if (service.touched) {
    return;
  }
  service.touched = true;
  touched_.push_back(id);
  const Seconds elapsed = now_ - std::exchange(service.updated, now_);
  service.misplaced_bytes += static_cast<float>(service.drift * elapsed);
  if (service.overload > 0) {
    service.overloaded_for = (service.debt_bytes > 0 ? service.overloaded_for : 0) + static_cast<float>(elapsed);
    service.debt_bytes += static_cast<float>(service.overload * elapsed);
  }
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
    const BytesPerSecond lent = link.level * link.owned - link.spare; // by the floor in `level_with`
    service.overload = static_cast<float>(std::max(0.0, lent - rounding * link.bandwidth));
    const BytesPerSecond slack = slack_part * tolerance_.part() * link.level * link.owned;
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
  if (service.overload > notable_overload * link.bandwidth) {
    service.drift = std::max(service.drift, static_cast<float>(tolerance_.part() * link.fastest / latest_solve_part));
  }
  const double allowed_bytes = std::max(0.0, tolerance_.part() * link.smallest_bytes - service.misplaced_bytes);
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
