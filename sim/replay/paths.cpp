#include "sim/replay/paths.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace fabricast {
namespace {

constexpr std::size_t fewest_kept = 8192; // about what the second-level cache holds

} // namespace

Paths::Paths(const Allocation& allocation, const Protocol& protocol, Network& network)
    : allocation_(allocation), protocol_(protocol), network_(network), carried_(allocation.links.size()) {
  if (protocol.pxn) {
    gpus_by_node_.resize(allocation.nodes);
    for (const Seat& seat : allocation.seats) {
      gpus_by_node_[allocation.endpoints[seat.endpoint].node].push_back(seat.endpoint);
    }
  }
}

std::span<const PathId> Paths::answer() {
  answers_.clear();
  for (const EndpointPair ends : asked_) {
    const Known& known = known_[ends];
    answers_.push_back(known.is_used ? hold(known.path) : none);
    if (!known.is_used) {
      prefetch(allocation_.endpoints[ends.from]);
      prefetch(allocation_.endpoints[ends.to]);
    }
  }
  for (std::size_t i = 0; i < asked_.size(); ++i) {
    answers_[i] = answers_[i] == none ? between(asked_[i]) : answers_[i];
  }
  for (const Fresh& fresh : fresh_) {
    open(fresh);
  }
  asked_.clear();
  fresh_.clear();
  routes_.clear();
  return answers_;
}

PathId Paths::between(EndpointPair ends) {
  if (const Known& known = known_[ends]; known.is_used) { // laid earlier in this batch
    return hold(known.path);
  }
  const PathId path = lay(ends.from, ends.to);
  paths_[path].ends = ends;
  known_.fill(known_[ends], {ends, path, true});
  return path;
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
  const std::size_t first_link = routes_.size();
  const PathId id = make_room();
  Path& path = paths_[id] = {.carried = paths_[id].carried}; // which `open` settles
  for (const EndpointId* stop = stops.begin(); stop + 1 != stops.end(); ++stop) {
    const Endpoint& source = allocation_.endpoints[stop[0]];
    const Endpoint& target = allocation_.endpoints[stop[1]];
    // Two ranks on one memory still copy through it.
    if (stop[0] != stop[1] || (stop == stops.begin() && stop[0] == *std::prev(stops.end()))) {
      allocation_.append_route(stop[0], stop[1], routes_);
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
  const std::span<const LinkId> route = std::span(routes_).subspan(first_link);
  for (const LinkId link : route) {
    prefetch(allocation_.links[link]);
  }
  network_.expect_route(route);
  fresh_.push_back({id, first_link, route.size()});
  return hold(id);
}

void Paths::open(const Fresh& fresh) {
  const std::span<const LinkId> route = std::span(routes_).subspan(fresh.first_link, fresh.links);
  settle(fresh.path); // the network still has the links of the path that it replaces
  Path& path = paths_[fresh.path];
  std::pair narrowest(unlimited, Cause::fabric);
  for (const LinkId id : route) {
    const Link& link = allocation_.links[id];
    path.latency += link.latency;
    narrowest = std::min(narrowest, {std::min(link.bandwidth, link.flow_limit), link.kind});
  }
  std::tie(path.lone_rate, path.narrowest) = narrowest;
  least_latencies_[fresh.path] = static_cast<float>(path.latency * (1 - 1e-6));
  network_.add_path(fresh.path, route);
}

/// A number for a new path: the next unused one, or that of a path that it forgets.
PathId Paths::make_room() {
  if (paths_.size() < fewest_kept + allocation_.endpoints.size() + held_ + held_ / 4) {
    paths_.append(1);
    least_latencies_.append(1);
    return static_cast<PathId>(paths_.size() - 1);
  }
  do {
    hand_ = hand_ + 1 == std::ssize(paths_) ? 0 : hand_ + 1;
  } while (paths_[hand_].holders > 0);
  const Path& old = paths_[hand_];
  if (old.ends.from != none) {
    known_.erase(known_[old.ends]);
  }
  for (const PathId part : {old.next_leg, old.stripe}) {
    if (part != none) {
      let_go(part);
    }
  }
  for (const LinkId link : network_.links_of(hand_)) {
    prefetch(carried_[link]);
  }
  if (const PathId soon = hand_ + 4; soon < std::ssize(paths_)) {
    known_.expect(paths_[soon].ends);
  }
  return hand_;
}

/// Moves the path's bytes to its links.
void Paths::settle(PathId id) {
  if (const Bytes bytes = std::exchange(paths_[id].carried, 0); bytes > 0) {
    for (const LinkId link : network_.links_of(id)) {
      carried_[link] += bytes;
    }
  }
}

std::vector<LinkLoad> Paths::busiest_links(std::size_t count, Seconds duration) {
  for (PathId id = 0; id < std::ssize(paths_); ++id) {
    settle(id);
  }
  const auto busy_time = [&](LinkId id) { return static_cast<double>(carried_[id]) / allocation_.links[id].bandwidth; };
  std::vector<LinkId> ids(carried_.size());
  std::iota(ids.begin(), ids.end(), 0);
  std::erase_if(ids, [&](LinkId id) { return busy_time(id) == 0; });
  count = std::min(count, ids.size());
  std::ranges::partial_sort(ids, ids.begin() + static_cast<std::ptrdiff_t>(count), {},
                            [&](LinkId id) { return std::tuple(-busy_time(id), allocation_.links[id].kind, id); });

  std::vector<LinkLoad> loads;
  for (const LinkId id : std::span(ids).first(count)) {
    const Link& link = allocation_.links[id];
    loads.push_back({allocation_.link_name(id), link.kind, carried_[id], link.bandwidth, busy_time(id) / duration});
  }
  return loads;
}

} // namespace fabricast
