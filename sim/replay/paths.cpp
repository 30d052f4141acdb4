#include "sim/replay/paths.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace fabricast {

Paths::Paths(const Allocation& allocation, const Protocol& protocol, Network& network)
    : allocation_(allocation), protocol_(protocol), network_(network), known_(allocation.endpoints.size()) {
  if (protocol.pxn) {
    gpus_by_node_.resize(allocation.nodes);
    for (const Seat& seat : allocation.seats) {
      gpus_by_node_[allocation.endpoints[seat.endpoint].node].push_back(seat.endpoint);
    }
  }
}

PathId Paths::lay(EndpointId from, EndpointId to) {
  const Endpoint& source = allocation_.endpoints[from];
  const Endpoint& target = allocation_.endpoints[to];
  const bool is_local = source.node == target.node;
  if (source.device == Device::cpu || target.device == Device::cpu) {
    const PathId path = add({from, to});
    if (protocol_.rails > 1 && !is_local && source.second_rail != none && target.second_rail != none) {
      const PathId stripe = add({source.second_rail, target.second_rail});
      paths_[path].stripe = stripe;
    }
    return path;
  }
  if (!protocol_.gpu_aware && from != to) {
    const std::array legs = {add({from, source.host}), add({source.host, target.host}), add({target.host, to})};
    paths_[legs[0]].next_leg = legs[1];
    paths_[legs[1]].next_leg = legs[2];
    return legs[0];
  }

  // A library that knows GPUs stages and relays in small chunks, so those legs run as one flow.
  PathId path = none;
  if (is_local) {
    path = add({from, allocation_.path_class(from, to) <= protocol_.peer_limit ? from : source.host, to});
  } else {
    const EndpointId exit = protocol_.pxn && source.nic != target.nic ? gpu_on_rail(from, target.nic) : from;
    path = add({from, exit, nic_memory(exit), nic_memory(to), to});
  }
  paths_[path].latency += protocol_.gpu_latency;
  return path;
}

/// The memory that a GPU's NIC reads and writes: its own under GPUDirect RDMA, else its host's.
EndpointId Paths::nic_memory(EndpointId gpu) const {
  const Endpoint& endpoint = allocation_.endpoints[gpu];
  return endpoint.nic_distance <= protocol_.gpudirect_limit ? gpu : endpoint.host;
}

/// A GPU that `from` reaches by NVLink and that feeds that rail directly; `from` itself if there is none.
EndpointId Paths::gpu_on_rail(EndpointId from, std::int32_t rail) const {
  for (const EndpointId gpu : gpus_by_node_[allocation_.endpoints[from].node]) {
    if (allocation_.endpoints[gpu].nic == rail && nic_memory(gpu) == gpu && protocol_.peer_limit >= PathClass::nvlink &&
        allocation_.path_class(from, gpu) == PathClass::nvlink) {
      return gpu;
    }
  }
  return from;
}

PathId Paths::add(std::initializer_list<EndpointId> stops) {
  const std::size_t first_link = links_.size();
  Path path;
  for (const EndpointId* stop = stops.begin(); stop + 1 != stops.end(); ++stop) {
    const Endpoint& source = allocation_.endpoints[stop[0]];
    const Endpoint& target = allocation_.endpoints[stop[1]];
    // Two ranks on one memory still copy through it.
    if (stop[0] != stop[1] || (stop == stops.begin() && stop[0] == *std::prev(stops.end()))) {
      allocation_.append_route(stop[0], stop[1], links_);
    }
    if (source.device != target.device) {
      path.latency += protocol_.staging_latency;
      path.is_copy = stops.size() == 2;
    }
    if (source.node != target.node) {
      path.leaves_node = true;
      path.message_cost_bytes = static_cast<float>(source.message_cost_bytes);
    }
  }
  const std::span<const LinkId> links = std::span(links_).subspan(first_link);
  std::pair narrowest(unlimited, Cause::fabric);
  for (const LinkId id : links) {
    const Link& link = allocation_.links[id];
    path.latency += link.latency;
    narrowest = std::min(narrowest, {std::min(link.bandwidth, link.flow_limit), link.kind});
  }
  std::tie(path.lone_rate, path.narrowest) = narrowest;
  network_.add_path(links);
  paths_.push_back(path);
  least_latencies_.push_back(std::nextafter(static_cast<float>(path.latency), 0.0F));
  links_ends_.push_back(links_.size());
  return static_cast<PathId>(paths_.size() - 1);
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
