#pragma once

#include <array>
#include <span>
#include <vector>

#include "sim/containers/pool.hpp"
#include "sim/network/network.hpp"

namespace fabricast {

/// Keeps from the solver the links that cannot limit anything: those whose every path so far also crosses one and
/// the same link that is no wider, its *guard* (a NIC guards its PCIe slot, and a spine's cable towards its node).
class LinkFilter {
public:
  struct Crossing {
    PathId path;
    LinkId link;
  };

  explicit LinkFilter(std::span<const Link> links);

  /// The crossings that begin to matter with this path: its own, and those of earlier paths over links that it shows
  /// to matter after all. Valid until the next call.
  std::span<const Crossing> add_path(PathId path, std::span<const LinkId> links);
  void forget_paths(const std::vector<bool>& is_forgotten);

private:
  enum class Status : std::uint8_t { unseen, guarded, matters, unlimited };

  struct State {
    std::array<LinkId, 3> guards{none, none, none}; // candidates: the narrowest links of its first path
    std::int32_t last_spared = none;
    Status status = Status::unseen;
  };

  /// A crossing that was kept from the solver.
  struct Spared {
    Crossing crossing;
    std::int32_t previous; // of the same link
  };

  void choose_guards(LinkId link, std::span<const LinkId> links);
  bool stays_guarded(LinkId link, std::span<const LinkId> links);
  void spare(Crossing crossing);

  std::span<const Link> links_;
  std::vector<State> states_;
  std::vector<Spared> spared_;
  std::vector<Crossing> crossings_;
};

} // namespace fabricast
