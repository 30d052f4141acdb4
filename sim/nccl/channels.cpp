#include "sim/nccl/channels.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "sim/library/library.hpp"

namespace fabricast::nccl {
namespace {

/// No direct wiring in use needs more rings to fill its links: four GPUs in a mesh, or eight in a cube, need six.
constexpr int most_local_rings = 6;
/// The search takes the best hop first, so later tries seldom gain.
constexpr int most_tries = 300;
/// NCCL plans a ring for each NVLink's worth of bandwidth, and runs each on two multiprocessors.
constexpr BytesPerSecond planned_ring_rate = 20e9;
constexpr int channels_per_planned_ring = 2;
constexpr int most_channels = 32;

using Order = std::vector<int>; // indices of one node's members

/// Lays paths through one node's GPUs, each over the links that the earlier ones left least loaded.
class PathSearch {
public:
  PathSearch(const Allocation& allocation, std::vector<EndpointId> gpus)
      : allocation_(allocation), gpus_(std::move(gpus)) {}

  /// From `first` through all the others to `last`; a ring if the two are the same.
  Order lay(int first, int last) {
    best_ = {unlimited, unlimited};
    tries_ = 0;
    Order order = {first};
    extend(order, last, {0, 0});
    for (std::size_t hop = 1; hop < best_order_.size(); ++hop) {
      load(gpus_[best_order_[hop - 1]], gpus_[best_order_[hop]], 1);
    }
    best_order_.resize(gpus_.size());
    return best_order_;
  }

  /// Adds flows to a route, and returns the time for a byte of each on its most loaded link.
  Seconds load(EndpointId from, EndpointId to, int flows) {
    route_.clear();
    allocation_.append_route(from, to, route_);
    Seconds slowest = 0;
    for (const LinkId link : route_) {
      slowest = std::max(slowest, (flows_[link] += flows) / allocation_.links[link].bandwidth);
    }
    return slowest;
  }

  Seconds time_per_byte() const {
    Seconds slowest = 0;
    for (const auto& [link, flows] : flows_) {
      slowest = std::max(slowest, flows / allocation_.links[link].bandwidth);
    }
    return slowest;
  }

private:
  using Cost = std::pair<Seconds, Seconds>; // of the slowest hop, and of all

  void extend(Order& order, int last, Cost cost) {
    const std::size_t length = gpus_.size() + (last == order.front() && gpus_.size() > 1 ? 1 : 0);
    if (order.size() == length) {
      best_ = cost;
      best_order_ = order;
      return;
    }
    const EndpointId here = gpus_[order.back()];
    std::vector<std::pair<Seconds, int>> hops;
    for (int next = 0; next < std::ssize(gpus_); ++next) {
      if (order.size() + 1 == length ? next == last : next != last && std::ranges::count(order, next) == 0) {
        hops.emplace_back(load(here, gpus_[next], 1), next);
        load(here, gpus_[next], -1);
      }
    }
    std::ranges::sort(hops);
    for (const auto& [time, next] : hops) {
      const Cost further(std::max(cost.first, time), cost.second + time);
      if (further >= best_ || (++tries_ > most_tries && best_.first != unlimited)) {
        return;
      }
      order.push_back(next);
      load(here, gpus_[next], 1);
      extend(order, last, further);
      load(here, gpus_[next], -1);
      order.pop_back();
    }
  }

  const Allocation& allocation_;
  std::vector<EndpointId> gpus_;
  std::map<LinkId, int> flows_;
  std::vector<LinkId> route_;
  Cost best_;
  Order best_order_;
  int tries_ = 0;
};

/// The fewest rings that reach the best rate.
std::vector<Order> local_rings(const Allocation& allocation, const std::vector<EndpointId>& gpus) {
  PathSearch search(allocation, gpus);
  std::vector<Order> orders;
  std::size_t count = 1;
  Seconds best = unlimited;
  while (orders.size() < most_local_rings) {
    orders.push_back(search.lay(0, 0));
    if (const Seconds time = search.time_per_byte() / static_cast<double>(orders.size()); time < best * 0.99) {
      best = time;
      count = orders.size();
    }
  }
  orders.resize(count);
  return orders;
}

/// The members of a node, grouped by the NIC that they use.
std::vector<Order> by_nic(const Allocation& allocation, const std::vector<EndpointId>& gpus) {
  std::map<std::int32_t, Order> users;
  for (int index = 0; index < std::ssize(gpus); ++index) {
    users[allocation.endpoints[gpus[index]].nic].push_back(index);
  }
  std::vector<Order> groups;
  groups.reserve(users.size());
  for (const auto& [nic, indices] : users) {
    groups.push_back(indices);
  }
  return groups;
}

/// Each ring enters a node by a NIC of its own, and leaves by the same or the next.
std::vector<Order> through_paths(const Allocation& allocation, const std::vector<EndpointId>& gpus, std::size_t count) {
  const std::vector<Order> users = by_nic(allocation, gpus);
  PathSearch search(allocation, gpus);
  std::vector<Order> orders;
  for (std::size_t ring = 0; ring < count; ++ring) {
    const Order& entering = users[ring];
    orders.push_back(
        search.lay(entering.front(), entering.size() > 1 ? entering.back() : users[(ring + 1) % users.size()].back()));
  }
  return orders;
}

/// What a node's paths depend on; nodes that agree in it share them.
std::vector<int> likeness(const Allocation& allocation, const std::vector<EndpointId>& gpus) {
  std::vector<int> traits;
  for (const EndpointId gpu : gpus) {
    traits.push_back(allocation.endpoints[gpu].nic);
    for (const EndpointId other : gpus) {
      traits.push_back(static_cast<int>(allocation.path_class(gpu, other)));
    }
  }
  return traits;
}

/// Sums up the hops of one sort.
class Survey {
public:
  Survey(const Allocation& allocation, const Protocol& protocol) : allocation_(allocation), protocol_(protocol) {}

  void add(const Hop& hop, bool loads_links) {
    ++hops_;
    latency_ += hop.proxy_latency;
    for (std::size_t stop = 1; stop < hop.stops.size(); ++stop) {
      const EndpointId from = hop.stops[stop - 1];
      const EndpointId to = hop.stops[stop];
      route_.clear();
      if (from != to || (stop == 1 && from == hop.stops.back())) { // two ranks on one GPU copy through its memory
        allocation_.append_route(from, to, route_);
      }
      latency_ +=
          allocation_.endpoints[from].device != allocation_.endpoints[to].device ? protocol_.staging_latency : 0;
      for (const LinkId id : route_) {
        const Link& link = allocation_.links[id];
        latency_ += link.latency;
        if (loads_links) {
          time_per_byte_ = std::max({time_per_byte_, (loads_[id] += 1 / hop.efficiency) / link.bandwidth,
                                     1 / (hop.efficiency * link.flow_limit)});
          nic_rate = std::min(nic_rate, link.kind == Cause::nic ? link.bandwidth : unlimited);
        }
      }
    }
  }

  Channels::Links links(double rings) const {
    return {time_per_byte_ > 0 ? rings / time_per_byte_ : unlimited, latency_ / std::max(hops_, 1)};
  }

  BytesPerSecond nic_rate = unlimited;

private:
  const Allocation& allocation_;
  const Protocol& protocol_;
  std::map<LinkId, double> loads_;
  std::vector<LinkId> route_;
  Seconds time_per_byte_ = 0, latency_ = 0;
  int hops_ = 0;
};

/// Fills in the rates, the latencies and the number of channels, once the rings are laid.
void survey(const Communicator& communicator, const Allocation& allocation, const Protocol& protocol,
            Channels& channels) {
  Survey local(allocation, protocol);
  Survey network(allocation, protocol);
  for (const Ring& ring : channels.rings) {
    const auto hop_into = [&](int place) {
      const auto gpu = [&](int at) {
        return allocation.seats[communicator.members[ring.order[at % channels.gpus()]]].endpoint;
      };
      return Hop(allocation, protocol, gpu(place - 1), gpu(place));
    };
    for (int place = 1; place < channels.node_starts[1] + (channels.nodes() == 1 ? 1 : 0); ++place) {
      const Hop hop = hop_into(place);
      local.add(hop, true);
      channels.uses_nvlink &= hop.is_nvlink;
    }
    for (int node = 1; node <= channels.nodes() && channels.nodes() > 1; ++node) {
      network.add(hop_into(channels.node_starts[node]), node == 1 || node == channels.nodes());
    }
  }
  const auto rings = static_cast<double>(channels.rings.size());
  channels.local = local.links(rings);
  channels.network = network.links(rings);
  channels.planned_bandwidth = std::min(channels.local.bandwidth, rings * network.nic_rate);
  const double planned_rings =
      rings * std::max(1.0, std::round(channels.planned_bandwidth / rings / planned_ring_rate));
  channels.count = static_cast<int>(std::min<double>(most_channels, channels_per_planned_ring * planned_rings));
}

} // namespace

Channels::Channels(const Communicator& communicator, const NodeGroups& groups, const Allocation& allocation,
                   const Protocol& protocol, KnownPaths& known)
    : node_starts{0}, last_roots(communicator.members.size(), -1) {
  const auto gpu_at = [&](int position) { return allocation.seats[communicator.members[position]].endpoint; };
  std::vector<std::vector<EndpointId>> nodes;
  std::size_t fewest_nics = communicator.members.size();
  for (const std::vector<int>& positions : groups.positions) {
    std::ranges::transform(positions, std::back_inserter(nodes.emplace_back()), gpu_at);
    fewest_nics = std::min(fewest_nics, by_nic(allocation, nodes.back()).size());
    node_starts.push_back(node_starts.back() + static_cast<int>(positions.size()));
  }

  for (std::size_t node = 0; node < nodes.size(); ++node) {
    std::vector<int> traits = likeness(allocation, nodes[node]);
    traits.push_back(nodes.size() == 1 ? 0 : static_cast<int>(fewest_nics));
    std::vector<Order>& orders = known[traits];
    if (orders.empty()) {
      orders = nodes.size() == 1 ? local_rings(allocation, nodes[node])
                                 : through_paths(allocation, nodes[node], fewest_nics);
    }
    rings.resize(orders.size(), {{}, std::vector<int>(communicator.members.size())});
    for (std::size_t ring = 0; ring < rings.size(); ++ring) {
      for (const int index : orders[ring]) {
        const int position = groups.positions[node][index];
        rings[ring].place_of[position] = static_cast<int>(rings[ring].order.size());
        rings[ring].order.push_back(position);
      }
    }
  }
  survey(communicator, allocation, protocol, *this);
}

} // namespace fabricast::nccl
