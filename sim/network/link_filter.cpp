#include "sim/network/link_filter.hpp"

#include <algorithm>
#include <tuple>

namespace fabricast {

/// A strict order, so that no two links excuse each other. Of equal links, a NIC stands for a cable of the fabric.
bool LinkFilter::narrower(LinkId left, LinkId right) const {
  return std::tuple(links_[left].bandwidth, links_[left].kind, left) <
         std::tuple(links_[right].bandwidth, links_[right].kind, right);
}

std::span<const LinkFilter::Crossing> LinkFilter::add_path(PathId path, std::span<const LinkId> links) {
  crossings_.clear();
  for (const LinkId link : links) {
    if (links_[link].bandwidth == unlimited) {
      continue;
    }
    State& state = states_[link];
    if (!state.seen) {
      state.seen = true;
      std::ranges::copy_if(links, std::back_inserter(state.guards),
                           [&](LinkId other) { return narrower(other, link); });
    }
    if (!state.guards.empty()) {
      const auto crossed = [links](LinkId each) { return std::ranges::count(links, each); };
      const auto lapsed = [&, times = crossed(link)](LinkId guard) { return crossed(guard) < times; };
      std::erase_if(state.guards, lapsed);
    }
    if (!state.guards.empty()) {
      state.spared.push_back(path);
      continue;
    }
    for (const PathId earlier : state.spared) {
      crossings_.push_back({earlier, link});
    }
    state.spared.clear();
    crossings_.push_back({path, link});
  }
  return crossings_;
}

} // namespace fabricast
