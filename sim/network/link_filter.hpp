#pragma once

#include <array>
#include <span>
#include <vector>

#include "sim/containers/pool.hpp"
#include "sim/containers/prefetch.hpp"
#include "sim/network/network.hpp"

namespace fabricast {

/// Keeps from the solver the links that cannot limit anything: those whose every path so far also crosses one and
/// the same link that is no wider, its *guard* (a NIC guards its PCIe slot, and a spine's cable towards its node).
class LinkFilter {
public:
  explicit LinkFilter(std::span<const Link> links);

  bool matters(LinkId link) const { return statuses_[link] == Status::matters; }
  void expect(LinkId link) const { prefetch_at(&guards_[link]); }

  /// Takes note of one link of a new route. If that shows a link of earlier routes to matter after all, the result is
  /// a link that mattered on all of those; else `none`.
  LinkId note(LinkId link, std::span<const LinkId> route) {
    return statuses_[link] >= Status::matters ? none : review(link, route);
  }

private:
  enum class Status : std::uint8_t { unseen, guarded, matters, unlimited };
  using Guards = std::array<LinkId, 3>; // candidates: the narrowest links of its first route, then `none`

  LinkId review(LinkId link, std::span<const LinkId> route);
  void choose_guards(LinkId link, std::span<const LinkId> route);

  std::span<const Link> links_;
  std::vector<Status> statuses_;
  LargeVector<Guards> guards_;
};

} // namespace fabricast
