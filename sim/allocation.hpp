#pragma once

#include <map>
#include <string>
#include <vector>

#include "sim/cause.hpp"
#include "sim/processor.hpp"

namespace fabricast {

using Rank = std::int32_t;
using LinkId = std::int32_t;
using EndpointId = std::int32_t;

inline constexpr Rank most_ranks = 1 << 20;

enum class Device { cpu, gpu };

/// How far apart two devices are, nearest first, in the terms of `nvidia-smi topo -m`.
enum class PathClass : std::uint8_t { self, nvlink, pix, pxb, phb, node, sys, network };

std::string_view name_of(PathClass path_class);

/// One direction of a cable, bus or memory. Rates are what payload can reach, after coding and headers.
struct Link {
  BytesPerSecond bandwidth = unlimited;  // shared among its flows; unlimited for a SimGrid FATPIPE
  BytesPerSecond flow_limit = unlimited; // the most one flow gets: one cable of a bond, one core's copy, a FATPIPE
  Seconds latency = 0;
  Cause kind = Cause::fabric;
};

/// A memory (a socket's or a GPU's), together with the NIC that its traffic uses.
struct Endpoint {
  std::int32_t node = 0; // counted within the job
  Device device = Device::cpu;
  EndpointId host = 0;                     // where its data is staged: same socket, same NIC; itself on a CPU
  PathClass nic_distance = PathClass::phb; // decides on GPUDirect RDMA
  double message_cost_bytes = 0;           // NIC time for each message, as bytes: bandwidth over message rate
  std::int32_t nic = 0;                    // within its node, and so its rail
  EndpointId second_rail = -1;             // the same host memory through the next-nearest NIC; -1 if there is none
};

struct Seat {
  EndpointId endpoint = 0;    // where the rank's buffers live
  std::int32_t processor = 0; // index into Allocation::processors
};

struct Noise {
  double jitter = 0; // compute and per-message CPU times vary uniformly by this fraction, either way
  Seconds skew = 0;  // start times spread uniformly over this span
};

/// A NIC holds the state of so many connections, each between two ranks, and fetches that of others from its host.
struct ConnectionCache {
  std::size_t connections = 1;
  Seconds miss = 0; // NIC time for each message whose connection it does not hold
};

/// The part of a machine that one job runs on: all that the simulator knows about hardware.
class Allocation {
public:
  virtual ~Allocation() = default;

  /// Appends the one route between two endpoints, which may be the same. Called once for each pair in use, up to
  /// millions of times a run.
  virtual void append_route(EndpointId from, EndpointId to, std::vector<LinkId>& route) const = 0;
  virtual PathClass path_class(EndpointId from, EndpointId to) const = 0;
  virtual std::string link_name(LinkId link) const = 0;

  Rank ranks() const { return static_cast<Rank>(seats.size()); }
  const Endpoint& endpoint_of(Rank rank) const { return endpoints[seats[rank].endpoint]; }
  const Processor& processor_of(Rank rank) const { return processors[seats[rank].processor]; }

  std::int32_t nodes = 0;
  Device device = Device::cpu;
  std::vector<Seat> seats; // by rank
  std::vector<Endpoint> endpoints;
  std::vector<Processor> processors;
  std::vector<Link> links;
  Noise noise;
  ConnectionCache connection_cache;
  bool literal = false;                                // a SimGrid XML platform: the library adds no time of its own
  std::map<std::string, std::string> library_settings; // overrides, by the names in `library_parameters()`
  std::vector<Assumption> assumptions;
  std::vector<Assumption> host_assumptions; // these too, if GPU ranks compute on their CPU cores
};

} // namespace fabricast
