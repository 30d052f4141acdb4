#include "sim/network/fair_share.hpp"

#include <algorithm>
#include <cstdlib>

namespace fabricast {
namespace {

/// Rates, or byte counts, closer than this in relative terms are the same.
constexpr double rounding = 1e-10;
const double DEBT = getenv("DEBT") ? atof(getenv("DEBT")) : 0;

} // namespace

FairShare::FairShare(std::span<const Link> links, double tolerance)
    : specs_(links), tolerance_(tolerance), filter_(links), links_(links.size()) {
  for (std::size_t id = 0; id < links.size(); ++id) {
    links_[id].bandwidth = links_[id].spare = links[id].bandwidth;
    links_[id].kind = links[id].kind;
  }
}

void FairShare::add_path(std::span<const LinkId> links) {
  const auto id = static_cast<PathId>(paths_.size());
  paths_.emplace_back().first_hop = static_cast<std::int32_t>(hops_.size());
  hops_.resize(hops_.size() + links.size() + 1);

  const Link* limiting = &specs_[links.front()];
  BytesPerSecond narrowest = unlimited;
  for (const LinkId link : links) {
    narrowest = std::min(narrowest, specs_[link].bandwidth);
    limiting = specs_[link].flow_limit < limiting->flow_limit ? &specs_[link] : limiting;
  }
  if (limiting->flow_limit < narrowest) {
    add_hop(id, ceiling_link(*limiting));
  }
  for (const auto [path, link] : filter_.add_path(id, links)) {
    add_hop(path, link);
  }
  reschedule();
}

LinkId FairShare::ceiling_link(const Link& limiting) {
  auto id = static_cast<LinkId>(specs_.size());
  for (; id < std::ssize(links_); ++id) {
    if (links_[id].ceiling == limiting.flow_limit && links_[id].kind == limiting.kind) {
      return id;
    }
  }
  LinkState& link = links_.emplace_back();
  link.bandwidth = link.spare = unlimited;
  link.level = link.ceiling = limiting.flow_limit;
  link.kind = limiting.kind;
  return id;
}

void FairShare::add_hop(PathId id, LinkId link) {
  PathState& path = paths_[id];
  const double flows = path.flows;
  if (flows > 0) {
    book(path, 0, path.booked);
  }
  const std::int32_t hop = path.first_hop + path.hops++;
  hops_[hop].link = link;
  if (flows > 0) {
    enter(id, hop);
    book(path, flows, path.booked);
  }
}

void FairShare::enter(PathId id, std::int32_t hop) {
  std::vector<Member>& members = links_[hops_[hop].link].members;
  hops_[hop].place = static_cast<std::int32_t>(members.size());
  members.push_back({id, hop});
}

void FairShare::leave(const PathState& path) {
  for (const Hop& hop : hops_of(path)) {
    LinkState& link = links_[hop.link];
    const Member moved = link.members.back();
    link.members[hop.place] = moved;
    hops_[moved.hop].place = hop.place;
    link.members.pop_back();
    if (link.members.empty()) {
      link.spare = link.bandwidth; // sheds rounding errors
      link.fastest = 0;
      link.smallest_bytes = unlimited;
    }
  }
}

void FairShare::start(FlowId flow, PathId path_id, double bytes, Seconds now) {
  now_ = now;
  PathState& path = paths_[path_id];
  if (path.flows == 0) {
    BytesPerSecond rate = unlimited;
    const LinkId owner = tightest_for_newcomer(path, rate);
    for (std::int32_t hop = 0; hop < path.hops; ++hop) {
      enter(path_id, path.first_hop + hop);
    }
    path.ends.push({bytes, flow});
    path.smallest_bytes = bytes;
    path.offset_bytes = 0;
    path.blame_lead = 0;
    adopt(path_id, owner);
    book(path, 1, rate);
  } else {
    touch(path.owner);
    LinkState& owner = links_[path.owner];
    path.ends.push({owner.served_bytes - path.offset_bytes + bytes, flow});
    if (path.ends.top().id == flow) {
      owner.ends.replace(path.place, {owner.served_bytes + bytes, path_id}, path_mover());
    }
    path.smallest_bytes = std::min(path.smallest_bytes, bytes);
    book(path, path.flows + 1,
         std::min(owner.ceiling, std::max(owner.spare / (owner.owned + 1), owner.bandwidth / (owner.flows + 1))));
  }
  reschedule();
}

LinkId FairShare::tightest_for_newcomer(const PathState& path, BytesPerSecond& rate) {
  LinkId tightest = none;
  for (const Hop& hop : hops_of(path)) {
    const LinkState& link = links_[hop.link];
    const BytesPerSecond offer = link.bandwidth == unlimited
                                     ? link.level
                                     : std::max(link.spare / (link.owned + 1), link.bandwidth / (link.flows + 1));
    tightest = offer < rate ? hop.link : tightest;
    rate = std::min(rate, offer);
  }
  return tightest;
}

/// While a path has no owner, it books nothing, and `offset_bytes` is minus the bytes served to it.
void FairShare::adopt(PathId id, LinkId owner) {
  touch(owner);
  PathState& path = paths_[id];
  LinkState& link = links_[owner];
  path.owner = owner;
  path.owned_since = now_;
  path.booked_at = now_;
  path.booked_served = -path.offset_bytes;
  path.offset_bytes += link.served_bytes;
  link.ends.push({path.ends.top().key + path.offset_bytes, id}, path_mover());
}

void FairShare::disown(PathState& path) {
  book(path, 0, 0);
  LinkState& link = links_[path.owner];
  link.ends.erase(path.place, path_mover());
  path.offset_bytes -= link.served_bytes;
  weigh_blame(path);
}

/// Sets the path's number of flows and booked rate, on all of its links.
void FairShare::book(PathState& path, double flows, BytesPerSecond rate) {
  const double added = flows - path.flows;
  const BytesPerSecond added_load = flows * rate - path.flows * path.booked;
  touch(path.owner);
  const double served = links_[path.owner].served_bytes - path.offset_bytes;
  const double debt = DEBT * path.flows * (served - path.booked_served - path.booked * (now_ - path.booked_at));
  path.booked_served = served;
  path.booked_at = now_;
  path.flows = flows;
  path.booked = rate;
  for (const Hop& hop : hops_of(path)) {
    LinkState& link = links_[hop.link];
    link.flows += added;
    link.fastest = std::max(link.fastest, rate);
    link.smallest_bytes = std::min(link.smallest_bytes, path.smallest_bytes);
    if (hop.link == path.owner) {
      link.owned += added;
      link.slowest = flows > 0 ? std::min(link.slowest, rate) : link.slowest;
      continue;
    }
    link.spare -= added_load;
    if (link.place != none || link.spare < -rounding * link.bandwidth) {
      touch(hop.link);
      if (link.owned > 0 && link.bandwidth != unlimited)
        link.served_bytes -= debt / link.owned;
    }
  }
}

std::span<const FairShare::Ended> FairShare::step() {
  const auto [time, link] = agenda_.top();
  now_ = time;
  ended_.clear();
  touch(link);
  if (links_[link].next_end <= time) {
    end_flows(link);
  } else {
    solve(link);
  }
  reschedule();
  return ended_;
}

void FairShare::end_flows(LinkId id) {
  LinkState& link = links_[id];
  link.served_bytes = std::max(link.served_bytes, link.ends.top().key);
  const double reached = link.served_bytes * (1 + rounding * 1e-3);
  do {
    const PathId path_id = link.ends.top().id;
    PathState& path = paths_[path_id];
    weigh_blame(path);
    do {
      ended_.push_back({path.ends.top().id, path.blamed});
      path.ends.erase(0);
    } while (!path.ends.empty() && path.ends.top().key + path.offset_bytes <= reached);
    if (path.ends.empty()) {
      disown(path);
      leave(path);
    } else {
      link.ends.replace(0, {path.ends.top().key + path.offset_bytes, path_id}, path_mover());
      book(path, static_cast<double>(path.ends.size()), link.level);
    }
  } while (!link.ends.empty() && link.ends.top().key <= reached);
}

/// Shares out one link exactly, given the levels of the others.
void FairShare::solve(LinkId id) {
  ++solves_;
  LinkState& link = links_[id];
  claims_.clear();
  for (const Member& member : link.members) {
    const PathState& path = paths_[member.path];
    Claim claim{member.path, none, unlimited, path.flows};
    for (const Hop& hop : hops_of(path)) {
      const BytesPerSecond level = hop.link == id ? unlimited : links_[hop.link].level;
      claim.elsewhere = level < claim.limit ? hop.link : claim.elsewhere;
      claim.limit = std::min(claim.limit, level);
    }
    claims_.push_back(claim);
  }
  const BytesPerSecond level = fill(link.bandwidth);

  link.fastest = link.misplaced_bytes = 0;
  link.slowest = link.smallest_bytes = unlimited;
  for (const Claim& claim : claims_) {
    PathState& path = paths_[claim.path];
    const LinkId owner = claim.limit < level ? claim.elsewhere : id;
    if (owner != path.owner) {
      disown(path);
      adopt(claim.path, owner);
    }
    book(path, claim.flows, std::min(claim.limit, level));
  }
}

/// The level at which the claims use up `bandwidth`; unlimited if they cannot.
BytesPerSecond FairShare::fill(BytesPerSecond bandwidth) {
  // Each pass leaves out the claims that are limited below the last pass's level, which can only raise it.
  for (BytesPerSecond level = 0;;) {
    BytesPerSecond left = bandwidth;
    double sharers = 0;
    for (const Claim& claim : claims_) {
      const bool limited = claim.limit < level;
      left -= limited ? claim.limit * claim.flows : 0;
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

/// Brings the link's counters up to now; this must come before any change to its rates.
void FairShare::touch(LinkId id) {
  LinkState& link = links_[id];
  if (link.touched) {
    return;
  }
  link.touched = true;
  touched_.push_back(id);
  const Seconds elapsed = now_ - link.updated;
  link.updated = now_;
  link.misplaced_bytes += link.drift * elapsed;
  link.served_bytes = link.ends.empty() ? 0 : link.served_bytes + link.level * elapsed;
}

/// Outdated bookings must not starve the owned flows: max-min gives each at least an equal share of its bottleneck.
BytesPerSecond FairShare::level_of(const LinkState& link) {
  return std::min(link.ceiling, std::max(link.spare / link.owned, link.bandwidth / link.flows));
}

void FairShare::reschedule() {
  const auto mover = [this](LinkId id, std::size_t place) { links_[id].place = static_cast<std::int32_t>(place); };
  for (const LinkId id : touched_) {
    LinkState& link = links_[id];
    link.touched = false;
    if (link.owned > 0) {
      link.level = level_of(link);
      link.next_end = now_ + std::max(0.0, link.ends.top().key - link.served_bytes) / link.level;
      link.drift = std::max(link.fastest - link.level, link.level - link.slowest);
    } else {
      link.level = link.ceiling;
      link.next_end = link.slowest = unlimited;
      link.drift = std::min(-link.spare, link.fastest - link.bandwidth / link.flows);
    }
    Seconds due = link.next_end;
    if (link.drift > rounding * link.fastest && link.bandwidth != unlimited) {
      due = std::min(due, now_ + std::max(0.0, tolerance_ * link.smallest_bytes - link.misplaced_bytes) / link.drift);
    } else {
      link.drift = link.misplaced_bytes = 0;
    }

    if (due == unlimited) {
      if (link.place != none) {
        agenda_.erase(link.place, mover);
        link.place = none;
      }
    } else if (link.place == none) {
      agenda_.push({due, id}, mover);
    } else {
      agenda_.replace(link.place, {due, id}, mover);
    }
  }
  touched_.clear();
}

/// A running majority vote, by time, on the class of link that has owned the path.
void FairShare::weigh_blame(PathState& path) const {
  const Cause kind = links_[path.owner].kind;
  const Seconds owned_for = now_ - path.owned_since;
  path.owned_since = now_;
  path.blame_lead += kind == path.blamed ? owned_for : -owned_for;
  if (path.blame_lead <= 0) {
    path.blamed = kind;
    path.blame_lead = -path.blame_lead;
  }
}

} // namespace fabricast
