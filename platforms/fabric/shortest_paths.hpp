#pragma once

#include <functional>
#include <memory>
#include <span>

#include "platforms/fabric/wiring.hpp"

namespace fabricast {

inline constexpr int unreachable = std::numeric_limits<int>::max();

/// Routes with the fewest hops over the cables that are alive when it is first asked. Each destination gets a
/// forwarding table on first use.
class ShortestPaths {
public:
  explicit ShortestPaths(const Wiring& wiring);
  ~ShortestPaths();

  /// The switches must be joined. `pick` is read as digits, one for each fork, which on a fat tree is d-mod-k.
  void append_route(SwitchId from, SwitchId to, std::uint32_t pick, std::vector<WayId>& route);
  /// One hop of that route.
  WayId step(SwitchId from, SwitchId to, std::uint32_t& pick);
  /// Marks every switch on a shortest path between two of `ends`.
  void mark_crossed(const std::vector<SwitchId>& ends, std::vector<bool>& crossed);
  /// For each switch, the hops to the nearest of `sources`, or `unreachable`.
  std::vector<int> hops_from(const std::vector<SwitchId>& sources);

private:
  struct Graph;
  using ForkId = std::uint32_t; // where a fork starts in `forks_`

  const Wiring& wiring_;
  std::unique_ptr<Graph> graph_;
  std::vector<std::vector<ForkId>> tables_; // by destination, then switch
  std::vector<WayId> forks_;                // each: the number of its ways, that of the switches ahead, then its ways
  std::vector<ForkId> latest_forks_;        // by switch; most destinations share one
  std::size_t table_entries_ = 0;

  const Graph& graph();
  const std::vector<ForkId>& table_to(SwitchId destination);
  std::span<const WayId> ways_of(ForkId fork) const { return std::span(forks_).subspan(fork + 2, forks_[fork]); }
};

/// For each switch, one that stands for all those that it reaches over the cables that `counts`.
std::vector<SwitchId> islands_of(const Wiring& wiring, const std::function<bool(const Cable&)>& counts);

} // namespace fabricast
