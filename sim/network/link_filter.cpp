#include "sim/network/link_filter.hpp"

#include <algorithm>
#include <tuple>

namespace fabricast {

LinkFilter::LinkFilter(std::span<const Link> links) : links_(links), statuses_(links.size()), guards_(links.size()) {
  for (std::size_t link = 0; link < links.size(); ++link) {
    statuses_[link] = links[link].bandwidth == unlimited ? Status::unlimited : Status::unseen;
  }
}

LinkId LinkFilter::review(LinkId link, std::span<const LinkId> route) {
  const bool is_new = statuses_[link] == Status::unseen;
  if (is_new) {
    choose_guards(link, route);
  }
  Guards& guards = guards_[link];
  LinkId guard = guards.front();
  // Candidates are checked on every route, since one that is dropped later must have guarded all before.
  const auto times = std::ranges::count(route, link);
  const auto lapses = [&](LinkId other) { return other == none || std::ranges::count(route, other) < times; };
  std::fill(std::remove_if(guards.begin(), guards.end(), lapses), guards.end(), none);
  statuses_[link] = guards.front() == none ? Status::matters : Status::guarded;
  if (is_new || !matters(link)) {
    return none;
  }
  while (!matters(guard)) {
    guard = guards_[guard].front();
  }
  return guard;
}

void LinkFilter::choose_guards(LinkId link, std::span<const LinkId> route) {
  // A strict order, so that no two links excuse each other. Of equal links, a NIC stands for a cable of the fabric.
  const auto width = [this](LinkId id) { return std::tuple(links_[id].bandwidth, links_[id].kind, id); };
  Guards& guards = guards_[link];
  guards.fill(none);
  std::ranges::partial_sort_copy(route, guards, {}, width, width);
  std::ranges::replace_if(
      guards, [&](LinkId guard) { return guard != none && width(guard) >= width(link); }, none);
}

} // namespace fabricast
