#include "sim/replay/paths.hpp"

#include <algorithm>
#include <numeric>

namespace fabricast {

Seconds Paths::append_legs(EndpointId from, EndpointId to) {
  const Endpoint& source = allocation_.endpoints[from];
  const Endpoint& target = allocation_.endpoints[to];
  if (source.device == Device::cpu && target.device == Device::cpu) {
    allocation_.append_route(from, to, links_);
    return 0;
  }
  if (source.device != target.device) {
    allocation_.append_route(from, to, links_);
    return protocol_.staging_latency;
  }

  // Staging is a pipeline of small chunks, so its legs run as one flow.
  EndpointId first = source.nic_distance <= protocol_.gpudirect_limit ? from : source.host;
  EndpointId last = target.nic_distance <= protocol_.gpudirect_limit ? to : target.host;
  const bool local = source.node == target.node;
  if (local) {
    const bool direct = allocation_.path_class(from, to) <= protocol_.peer_limit;
    first = direct ? from : source.host;
    last = direct ? to : source.host;
  }
  Seconds added = protocol_.gpu_latency;
  if (first != from) {
    added += append_legs(from, first);
  }
  if (first != last || first == from) {
    allocation_.append_route(first, last, links_);
  }
  if (last != to) {
    added += append_legs(last, to);
  }
  return added;
}

void Paths::add(EndpointId from, EndpointId to) {
  const std::size_t first_link = links_.size();
  Path path{.latency = append_legs(from, to)};
  const std::span<const LinkId> links = std::span(links_).subspan(first_link);
  std::pair narrowest(unlimited, Cause::fabric);
  for (const LinkId id : links) {
    const Link& link = allocation_.links[id];
    path.latency += link.latency;
    narrowest = std::min(narrowest, {std::min(link.bandwidth, link.flow_limit), link.kind});
  }
  std::tie(path.lone_rate, path.narrowest) = narrowest;
  const Endpoint& source = allocation_.endpoints[from];
  path.leaves_node = source.node != allocation_.endpoints[to].node;
  path.message_cost_bytes = path.leaves_node ? static_cast<float>(source.message_cost_bytes) : 0;
  network_.add_path(links);
  paths_.push_back(path);
  links_ends_.push_back(links_.size());
}

std::vector<LinkLoad> Paths::busiest_links(std::size_t count, Seconds duration) const {
  std::vector<Bytes> carried(allocation_.links.size());
  for (std::size_t id = 0, hop = 0; id < paths_.size(); ++id) {
    for (; hop < links_ends_[id]; ++hop) {
      carried[links_[hop]] += paths_[id].carried;
    }
  }
  const auto busy_time = [&](LinkId id) { return static_cast<double>(carried[id]) / allocation_.links[id].bandwidth; };
  std::vector<LinkId> ids(carried.size());
  std::iota(ids.begin(), ids.end(), 0);
  std::erase_if(ids, [&](LinkId id) { return busy_time(id) == 0; });
  count = std::min(count, ids.size());
  std::ranges::partial_sort(ids, ids.begin() + static_cast<std::ptrdiff_t>(count), {},
                            [&](LinkId id) { return std::tuple(-busy_time(id), allocation_.links[id].kind, id); });

  std::vector<LinkLoad> loads;
  for (const LinkId id : std::span(ids).first(count)) {
    const Link& link = allocation_.links[id];
    loads.push_back({allocation_.link_name(id), link.kind, carried[id], link.bandwidth, busy_time(id) / duration});
  }
  return loads;
}

} // namespace fabricast
