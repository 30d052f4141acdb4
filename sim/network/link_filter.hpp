#pragma once

#include <span>
#include <vector>

#include "sim/network/network.hpp"

namespace fabricast {

/// Keeps from the solver the links that cannot limit anything: those whose every path so far also crosses one and
/// the same link that is no wider (a NIC's PCIe slot, a spine's cable towards one node).
class LinkFilter {
public:
  struct Crossing {
    PathId path;
    LinkId link;
  };

  explicit LinkFilter(std::span<const Link> links) : links_(links), marks_(links.size()), spared_(links.size()) {}

  /// The crossings that begin to matter with this path: its own, and those of earlier paths over links that it shows
  /// to matter after all. Valid until the next call.
  std::span<const Crossing> add_path(PathId path, std::span<const LinkId> links);
  void forget_paths(const std::vector<bool>& is_forgotten);

private:
  struct Marks {
    bool seen = false;
    bool matters = false;
  };

  struct Spared {
    std::vector<LinkId> guards; // narrower links on all of its paths
    std::vector<PathId> paths;  // that it was left out of
  };

  void weigh(PathId path, LinkId link, std::span<const LinkId> links);
  bool narrower(LinkId left, LinkId right) const;

  std::span<const Link> links_;
  std::vector<Marks> marks_;
  std::vector<Spared> spared_;
  std::vector<Crossing> crossings_;
};

} // namespace fabricast
