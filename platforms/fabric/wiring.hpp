#pragma once

#include <array>
#include <string>
#include <vector>

#include "sim/allocation.hpp"

namespace fabricast {

using SwitchId = std::int32_t;
using WayId = std::int32_t;  // one direction of a cable: twice its number, plus one if backward
using PoolId = std::int32_t; // cables that ideal adaptive routing shares as one link

inline constexpr std::size_t most_cables = 1 << 22;
inline constexpr PoolId no_pool = -1;

/// Consecutive cables of a wiring.
struct Cables {
  std::int32_t first = 0;
  std::uint32_t count = 0;

  WayId way(std::uint32_t cable, bool backward) const {
    return 2 * (first + static_cast<WayId>(cable)) + (backward ? 1 : 0);
  }
};

/// The parallel cables between two switches.
struct Bundle {
  using Pools = std::array<PoolId, 2>; // a cable may count where it leaves one place and where it enters another

  SwitchId from = 0, to = 0;
  Cables cables;
  std::string trunk; // if not empty, the directions are called TRUNK.up and TRUNK.down
  std::array<Pools, 2> pools = {{{no_pool, no_pool}, {no_pool, no_pool}}}; // forward, then backward
};

struct Cable {
  Link link; // the same each way
  std::int32_t bundle = 0;

  bool is_dead() const { return link.bandwidth == 0; }
};

/// Every switch of a machine and every cable between two. The NICs' own cables belong to the nodes.
struct Wiring {
  std::vector<std::string> switches;
  std::vector<Bundle> bundles;
  std::vector<Cable> cables;
  std::vector<std::string> pools;

  SwitchId add_switch(std::string name);
  PoolId add_pool(std::string name);
  /// The result is valid until the next call. Throws InputError beyond `most_cables`.
  Bundle& join(SwitchId from, SwitchId to, const std::vector<Link>& links);
  /// Gives a bundle towards the top of a tree the pools NAME.up and NAME.down.
  void pool_as_trunk(Bundle& bundle, const std::string& name);

  WayId ways() const { return 2 * static_cast<WayId>(cables.size()); }
  const Cable& cable_of(WayId way) const { return cables[way / 2]; }
  const Bundle& bundle_of(WayId way) const { return bundles[cable_of(way).bundle]; }
  const Bundle::Pools& pools_of(WayId way) const { return bundle_of(way).pools[way % 2]; }
  SwitchId start_of(WayId way) const { return way % 2 == 0 ? bundle_of(way).from : bundle_of(way).to; }
  SwitchId end_of(WayId way) const { return start_of(way ^ 1); }

  std::string bundle_name(WayId way) const;
  std::string way_name(WayId way) const;
};

/// Throws InputError beyond `most_cables`, so that a fabric can refuse before it is built.
void check_cable_count(double cables);

} // namespace fabricast
