#pragma once

#include "sim/allocation.hpp"

namespace fabricast {

struct Protocol;

namespace nccl {

/// What NCCL adds to the way from one GPU to another.
struct Hop {
  Hop(const Allocation& allocation, const Protocol& protocol, EndpointId from, EndpointId to);

  std::array<EndpointId, 4> stops; // the two GPUs, and between them any host memories that the data passes through
  double efficiency = 1;           // the part of the links' rate that it reaches
  Seconds proxy_latency = 0;
  bool is_nvlink = false;
};

} // namespace nccl
} // namespace fabricast
