#include "platforms/fabric/network.hpp"

#include <algorithm>

#include "platforms/fabric/background.hpp"
#include "platforms/options.hpp"
#include "sim/errors.hpp"

namespace fabricast {

FabricLinks::FabricLinks(std::shared_ptr<const Fabric> fabric, const std::vector<Fabric::Plug>& plugs,
                         std::vector<Link>& links)
    : fabric_(std::move(fabric)),
      first_link_(static_cast<LinkId>(links.size())),
      links_of_(fabric_->wiring().ways(), {-1, -1}) {
  std::vector<LinkId> link_of(fabric_->channels.size(), -1);
  std::vector<Link> added;
  const auto add = [&](Fabric::ChannelId channel) {
    if (channel != Fabric::no_channel && link_of[channel] < 0) {
      link_of[channel] = first_link_ + static_cast<LinkId>(added.size());
      channels_.push_back(channel);
      added.push_back(fabric_->channels[channel]);
    }
    return channel == Fabric::no_channel ? -1 : link_of[channel];
  };
  for (const WayId way : fabric_->ways_among(plugs)) {
    std::ranges::transform(fabric_->channels_of(way), links_of_[way].begin(), add);
  }
  append_links(added, links);
}

void FabricLinks::append_route(const Fabric::Plug& from, const Fabric::Plug& to, std::vector<LinkId>& route) const {
  ways_.clear();
  fabric_->append_route(from, to, ways_);
  for (const WayId way : ways_) {
    const auto [first, second] = links_of_[way];
    route.push_back(first);
    if (second >= 0) {
      route.push_back(second);
    }
  }
}

std::shared_ptr<const Fabric> fabric_around(const Machine& machine, const std::vector<NodeRef>& nodes,
                                            const Options& options) {
  std::vector<int> counts;
  counts.reserve(machine.classes.size());
  for (const NodeClass& node : machine.classes) {
    counts.push_back(node.count.value_or(1));
  }
  for (const NodeRef& node : nodes) {
    counts[node.node_class] = std::max(counts[node.node_class], node.index + 1);
  }
  const std::uint64_t seed = seed_of(options);
  auto fabric = std::make_shared<Fabric>(machine, counts, seed);
  load_with_background(machine, background_nodes(machine, counts, nodes, seed), seed, *fabric);
  return fabric;
}

LinkId append_links(const std::vector<Link>& block, std::vector<Link>& links) {
  if (links.size() + block.size() > most_links) {
    throw InputError("the job's nodes and switches have more than {} links; use fewer nodes", most_links);
  }
  links.insert(links.end(), block.begin(), block.end());
  return static_cast<LinkId>(links.size() - block.size());
}

} // namespace fabricast
