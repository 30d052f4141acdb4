#include "sim/network/fair_share.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace fabricast {
namespace {

/// Rates, or byte counts, closer than this in relative terms are the same.
constexpr double rounding = 1e-10;

/// Parts of the tolerance: what a flow may get by starting early, and how far a level may lag its link's bookings.
constexpr double early_part = 0.1;
constexpr double slack_part = 0.2;

/// A smaller relative drift is never solved for: chasing it would carry every event across the whole network.
constexpr double least_drift = 1e-6;

} // namespace

FairShare::FairShare(std::span<const Link> links, double tolerance)
    : specs_(links), tolerance_(tolerance), filter_(links), links_(links.size()) {
  for (std::size_t id = 0; id < links.size(); ++id) {
    links_[id].bandwidth = links_[id].spare = links[id].bandwidth;
    links_[id].least_spare = -rounding * links[id].bandwidth;
    links_[id].kind = links[id].kind;
  }
}

void FairShare::add_path(PathId id, std::span<const LinkId> links, Seconds now) {
  now_ = now;
  (id == std::ssize(paths_) ? paths_.emplace_back() : paths_[id]).hops.clear();
  const Link* limiting = nullptr;
  BytesPerSecond narrowest = unlimited;
  for (const LinkId link : links) {
    narrowest = std::min(narrowest, specs_[link].bandwidth);
    limiting = limiting == nullptr || specs_[link].flow_limit < limiting->flow_limit ? &specs_[link] : limiting;
  }
  if (limiting != nullptr && limiting->flow_limit < narrowest) {
    add_hop(id, ceiling_link(*limiting));
  }
  for (const auto [path, link] : filter_.add_path(id, links)) {
    add_hop(path, link);
  }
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
  const std::int32_t flows = path.flows;
  if (flows > 0) {
    book(path, 0, path.booked);
  }
  path.hops.push_back({link});
  prefetch_at<2 * cache_line_bytes>(&links_[link]);
  if (flows > 0) {
    enter(id, static_cast<std::int32_t>(path.hops.size() - 1));
    book(path, flows, path.booked);
  }
}

inline void FairShare::enter(PathId id, std::int32_t hop) {
  Hop& entering = paths_[id].hops[hop];
  std::vector<Member>& members = links_[entering.link].members;
  entering.place = static_cast<std::int32_t>(members.size());
  members.push_back({id, hop});
}

void FairShare::leave(const PathState& path) {
  for (const Hop& hop : path.hops) {
    LinkState& link = links_[hop.link];
    const Member moved = link.members.back();
    link.members[hop.place] = moved;
    paths_[moved.path].hops[moved.hop].place = hop.place;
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
    for (std::int32_t hop = 0; hop < std::ssize(path.hops); ++hop) {
      enter(path_id, hop);
    }
    path.ends.push({bytes, flow}, waiting_);
    path.smallest_bytes = static_cast<float>(bytes);
    path.offset_bytes = 0;
    path.blame_lead = 0;
    adopt(path_id, owner);
    book(path, 1, rate);
  } else {
    touch(path.owner);
    LinkState& owner = links_[path.owner];
    const double end_bytes = owner.served_bytes - path.offset_bytes + bytes;
    path.ends.push({end_bytes, flow}, waiting_);
    if (path.ends.top().key == end_bytes) {
      owner.ends.replace(path.place, {path.ends.top().key + path.offset_bytes, path_id}, path_mover());
    }
    path.smallest_bytes = std::min(path.smallest_bytes, static_cast<float>(bytes));
    book(path, path.flows + 1, level_with(owner, 1));
  }
}

bool FairShare::admits_early(PathId path, double bytes, Seconds lead) const {
  const BytesPerSecond allowed = early_part * tolerance_ * bytes / lead;
  return allowed > lowest_level_ && std::ranges::any_of(paths_[path].hops, [&](const Hop& hop) {
           const LinkState& link = links_[hop.link];
           return link.owned > 0 && link.level < allowed;
         });
}

LinkId FairShare::tightest_for_newcomer(const PathState& path, BytesPerSecond& rate) {
  LinkId tightest = none;
  for (const Hop& hop : path.hops) {
    const BytesPerSecond offer = level_with(links_[hop.link], 1);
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
void FairShare::book(PathState& path, std::int32_t flows, BytesPerSecond rate) {
  const double added = flows - path.flows;
  const BytesPerSecond added_load = flows * rate - path.flows * path.booked;
  touch(path.owner);
  path.flows = flows;
  path.booked = rate;
  LinkState& owner = links_[path.owner];
  owner.slowest = flows > 0 ? std::min(owner.slowest, rate) : owner.slowest;
  for (const Hop& hop : path.hops) {
    LinkState& link = links_[hop.link];
    const double owns = hop.link == path.owner ? 1 : 0; // arithmetic, since a branch here cannot be predicted
    link.flows += added;
    link.owned += added * owns;
    link.spare -= added_load * (1 - owns);
    link.fastest = std::max(link.fastest, rate);
    link.smallest_bytes = std::min<double>(link.smallest_bytes, path.smallest_bytes);
    if (link.spare < link.least_spare || link.spare > link.most_spare) {
      touch(hop.link);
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
      ended_.push_back({path.ends.top().id, path_id, path.blamed});
      path.ends.pop(waiting_);
    } while (!path.ends.empty() && path.ends.top().key + path.offset_bytes <= reached);
    if (path.ends.empty()) {
      disown(path);
      leave(path);
    } else {
      link.ends.replace(0, {path.ends.top().key + path.offset_bytes, path_id}, path_mover());
      book(path, path.ends.size(), link.level);
    }
  } while (!link.ends.empty() && link.ends.top().key <= reached);

  // Other links' events will give these time to arrive.
  if (!link.ends.empty()) {
    paths_[link.ends.top().id].ends.expect_pop(waiting_);
    for (std::size_t place = 1; place < std::min<std::size_t>(link.ends.size(), 5); ++place) {
      prefetch(paths_[link.ends[place].id]);
    }
  }
}

/// Shares out one link exactly, given the levels of the others.
void FairShare::solve(LinkId id) {
  ++solves_;
  LinkState& link = links_[id];
  claims_.clear();
  BytesPerSecond true_overload = -link.bandwidth;
  const BytesPerSecond own_level = std::exchange(link.level, unlimited); // so that it is no path's other limit
  for (const Member& member : link.members) {
    prefetch(paths_[member.path]);
  }
  for (const Member& member : link.members) {
    const PathState& path = paths_[member.path];
    Claim claim{member.path, path.owner, links_[path.owner].level, path.flows};
    if (path.owner == id) { // the other paths' owners look after their limits
      for (const Hop& hop : path.hops) {
        const BytesPerSecond level = links_[hop.link].level;
        claim.elsewhere = level < claim.limit ? hop.link : claim.elsewhere;
        claim.limit = std::min(claim.limit, level);
      }
    }
    claims_.push_back(claim);
    true_overload += path.flows * links_[path.owner].level;
  }
  link.level = own_level;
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
    const BytesPerSecond rate = std::min(claim.limit, level);
    if (owner == id || path.booked > level || std::abs(rate - path.booked) >= slack_part * tolerance_ * rate) {
      book(path, claim.flows, rate);
    } else {
      link.fastest = std::max(link.fastest, path.booked);
      link.smallest_bytes = std::min<double>(link.smallest_bytes, path.smallest_bytes);
    }
  }
  // While it owned nothing, the link let too much through, unless outdated bookings only made it seem so.
  if (link.debt_bytes > 0 && link.owned > 0) {
    link.served_bytes -= link.debt_bytes * std::clamp(true_overload / link.overload, 0.0, 1.0) / link.flows;
  }
  link.debt_bytes = 0;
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
inline void FairShare::touch(LinkId id) {
  LinkState& link = links_[id];
  if (link.touched) {
    return;
  }
  link.touched = true;
  touched_.push_back(id);
  const Seconds elapsed = now_ - link.updated;
  link.updated = now_;
  link.misplaced_bytes += link.drift * elapsed;
  link.debt_bytes += link.overload * elapsed;
  link.served_bytes = link.ends.empty() ? 0 : link.served_bytes + link.level * elapsed;
}

/// Outdated bookings must not starve the owned flows: max-min gives each at least an equal share of its bottleneck.
BytesPerSecond FairShare::level_with(const LinkState& link, double newcomers) {
  return std::min(link.ceiling,
                  std::max(link.spare / (link.owned + newcomers), link.bandwidth / (link.flows + newcomers)));
}

/// Renews the link's level, and returns when it next needs attention.
inline Seconds FairShare::reckon(LinkState& link) const {
  const bool is_ceiling = link.bandwidth == unlimited;
  if (link.owned > 0) {
    link.level = level_with(link, 0);
    link.next_end = now_ + std::max(0.0, link.ends.top().key - link.served_bytes) / link.level;
    if (is_ceiling) {
      return link.next_end;
    }
    link.drift = std::max(link.fastest - link.level, link.level - link.slowest);
    link.overload = link.debt_bytes = 0;
    const BytesPerSecond slack = slack_part * tolerance_ * link.level * link.owned;
    link.least_spare = link.spare - slack;
    link.most_spare = link.spare + slack;
  } else {
    link.level = link.ceiling;
    link.next_end = link.slowest = unlimited;
    if (link.spare >= -rounding * link.bandwidth) {
      link.least_spare = -rounding * link.bandwidth;
      link.most_spare = unlimited;
      link.drift = link.misplaced_bytes = link.overload = link.debt_bytes = 0;
      return unlimited;
    }
    link.overload = -link.spare;
    link.drift = std::min(link.overload, link.fastest - link.bandwidth / link.flows);
    link.least_spare = link.most_spare = link.spare;
  }
  if (link.drift <= least_drift * link.fastest) {
    link.drift = link.misplaced_bytes = 0;
    return link.next_end;
  }
  const double allowed_bytes = std::max(0.0, tolerance_ * link.smallest_bytes - link.misplaced_bytes);
  return std::min(link.next_end, now_ + allowed_bytes / link.drift);
}

void FairShare::reschedule() {
  const auto mover = [this](LinkId id, std::size_t place) { links_[id].place = static_cast<std::int32_t>(place); };
  for (const LinkId id : touched_) {
    LinkState& link = links_[id];
    link.touched = false;
    const Seconds due = reckon(link);
    lowest_level_ = std::min(lowest_level_, link.level);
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
  const auto owned_for = static_cast<float>(now_ - path.owned_since);
  path.owned_since = now_;
  path.blame_lead += kind == path.blamed ? owned_for : -owned_for;
  if (path.blame_lead <= 0) {
    path.blamed = kind;
    path.blame_lead = -path.blame_lead;
  }
}

} // namespace fabricast
