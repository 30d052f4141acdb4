#include "sim/network/link_filter.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace fabricast {

/// A strict order, so that no two links excuse each other. Of equal links, a NIC stands for a cable of the fabric.
bool LinkFilter::narrower(LinkId left, LinkId right) const {
  return std::tuple(links_[left].bandwidth, links_[left].kind, left) <
         std::tuple(links_[right].bandwidth, links_[right].kind, right);
}

std::span<const LinkFilter::Crossing> LinkFilter::add_path(PathId path, std::span<const LinkId> links) {
  crossings_.clear();
  for (const LinkId link : links) {
    if (!marks_[link].matters && links_[link].bandwidth != unlimited) {
      weigh(path, link, links);
    }
    if (marks_[link].matters) {
      crossings_.push_back({path, link});
    }
  }
  return crossings_;
}

void LinkFilter::weigh(PathId path, LinkId link, std::span<const LinkId> links) {
  Spared& spared = spared_[link];
  if (!std::exchange(marks_[link].seen, true)) {
    std::ranges::copy_if(links, std::back_inserter(spared.guards), [&](LinkId other) { return narrower(other, link); });
  }
  const auto times = std::ranges::count(links, link);
  std::erase_if(spared.guards, [&](LinkId guard) { return std::ranges::count(links, guard) < times; });
  if (!spared.guards.empty()) {
    spared.paths.push_back(path);
    return;
  }
  marks_[link].matters = true;
  for (const PathId earlier : std::exchange(spared.paths, {})) {
    crossings_.push_back({earlier, link});
  }
}

void LinkFilter::forget_paths(const std::vector<bool>& is_forgotten) {
  for (Spared& spared : spared_) {
    std::erase_if(spared.paths, [&](PathId path) { return is_forgotten[path]; });
  }
}

} // namespace fabricast
