#include "sim/nccl/hop.hpp"

#include "sim/library/library.hpp"

namespace fabricast::nccl {

Hop::Hop(const Allocation& allocation, const Protocol& protocol, EndpointId from, EndpointId to)
    : stops{from, from, to, to} {
  const Endpoint& source = allocation.endpoints[from];
  const Endpoint& target = allocation.endpoints[to];
  if (source.node != target.node) {
    stops[1] = source.nic_distance <= protocol.gpudirect_limit ? from : source.host;
    stops[2] = target.nic_distance <= protocol.gpudirect_limit ? to : target.host;
    efficiency = protocol.network_efficiency;
    proxy_latency = protocol.proxy_latency;
  } else if (const PathClass path = allocation.path_class(from, to); path <= protocol.peer_limit) {
    efficiency = protocol.peer_efficiency;
    is_nvlink = path <= PathClass::nvlink;
  } else {
    stops[1] = source.host;
    efficiency = protocol.staging_efficiency;
  }
}

} // namespace fabricast::nccl
