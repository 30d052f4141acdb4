#include "platforms/fabric/wiring.hpp"

#include "sim/errors.hpp"

namespace fabricast {

SwitchId Wiring::add_switch(std::string name) {
  switches.push_back(std::move(name));
  return static_cast<SwitchId>(switches.size()) - 1;
}

PoolId Wiring::add_pool(std::string name) {
  pools.push_back(std::move(name));
  return static_cast<PoolId>(pools.size()) - 1;
}

Bundle& Wiring::join(SwitchId from, SwitchId to, const std::vector<Link>& links) {
  check_cable_count(static_cast<double>(cables.size() + links.size()));
  const Cables added{static_cast<std::int32_t>(cables.size()), static_cast<std::uint32_t>(links.size())};
  for (const Link& link : links) {
    cables.push_back({link, static_cast<std::int32_t>(bundles.size())});
  }
  bundles.push_back({from, to, added});
  return bundles.back();
}

void Wiring::pool_as_trunk(Bundle& bundle, const std::string& name) {
  bundle.pools[0][0] = add_pool(name + ".up");
  bundle.pools[1][0] = add_pool(name + ".down");
}

std::string Wiring::bundle_name(WayId way) const {
  const std::string& trunk = bundle_of(way).trunk;
  if (trunk.empty()) {
    return switches[start_of(way)] + "-to-" + switches[end_of(way)];
  }
  return trunk + (way % 2 == 0 ? ".up" : ".down");
}

std::string Wiring::way_name(WayId way) const {
  const Bundle& bundle = bundle_of(way);
  if (bundle.cables.count == 1) {
    return bundle_name(way);
  }
  return fmt::format("{}{}{}", bundle_name(way), bundle.trunk.empty() ? "." : "", way / 2 - bundle.cables.first);
}

void check_cable_count(double cables) {
  if (cables > most_cables) {
    throw InputError("the machine has more than {} cables between switches; use fewer nodes, NICs or cables",
                     most_cables);
  }
}

} // namespace fabricast
