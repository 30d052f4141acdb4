#pragma once

#include "platforms/platform.hpp"

namespace fabricast {

inline RouteSummary summarize_route(const Allocation& allocation, EndpointId from, EndpointId to, std::string from_name,
                                    std::string to_name) {
  RouteSummary summary{std::move(from_name), std::move(to_name), allocation.path_class(from, to)};
  std::vector<LinkId> route;
  allocation.append_route(from, to, route);
  for (const LinkId link : route) {
    summary.hops.push_back({allocation.link_name(link), allocation.links[link]});
  }
  return summary;
}

} // namespace fabricast
