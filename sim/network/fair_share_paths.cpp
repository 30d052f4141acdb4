// Links and paths, and which paths are busy on which links.

#include <algorithm>
#include <bitset>

#include "sim/network/fair_share.hpp"

namespace fabricast {
namespace {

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

FairShare::FairShare(std::span<const Link> links, Tolerance tolerance)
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
std::span<const LinkId> FairShare::find_new_hops(PathState& path) {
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

void FairShare::enter(PathId id, std::span<const LinkId> hops) {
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

void FairShare::drop_past_members(Load& link) {
  const std::span<Member> members = members_[link.members];
  std::size_t kept = 0;
  for (const Member member : members) { // without a branch, which could not be predicted
    members[kept] = member;
    kept += spells_[member.path] == member.spell ? 1 : 0;
  }
  link.members.size = kept;
}

} // namespace fabricast
