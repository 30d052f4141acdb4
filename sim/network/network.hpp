#pragma once

#include <memory>
#include <span>

#include "sim/allocation.hpp"
#include "sim/containers/prefetch.hpp"
#include "sim/network/tolerance.hpp"

namespace fabricast {

using PathId = std::int32_t;
using FlowId = std::int32_t;

/// Whoever starts flows. It also has timers of its own, which the network's clock fires in order.
class NetworkClient {
public:
  /// `unlimited` if there is none.
  virtual Seconds next_timer() const = 0;
  virtual void fire_timer() = 0;
  /// `limit` is the class of link that held the flow back the longest.
  virtual void flow_ended(FlowId flow, PathId path, Seconds now, Cause limit) = 0;

protected:
  ~NetworkClient() = default;
};

/// Shares links among flows, max-min and equally. Latency and empty messages are the client's business.
class Network {
public:
  virtual ~Network() = default;

  /// The number is the next unused one, or that of a path without flows, which is forgotten.
  virtual void add_path(PathId path, std::span<const LinkId> links) = 0;
  /// A hint that a path over these links will soon be added.
  virtual void expect_route(std::span<const LinkId> /*links*/) const {}
  /// In any order.
  virtual std::span<const LinkId> links_of(PathId path) const = 0;
  /// Only from the client's callbacks, at their time. One of the path's links must limit the rate.
  virtual void start(FlowId flow, PathId path, double bytes, Seconds now) = 0;
  /// Whether such a flow may start `lead` before its time, for no more error than the model allows itself.
  virtual bool admits_early(PathId /*path*/, double /*bytes*/, Seconds /*lead*/) const { return false; }
  /// A hint that a flow will soon start on the path.
  virtual void expect(PathId /*path*/, Lead /*lead*/) const {}
  /// Runs from time 0 until there are no flows and no timers.
  virtual void run(NetworkClient& client) = 0;
  virtual std::int64_t solves() const { return 0; }
};

/// Our model, as a plug-in of SimGrid's engine.
std::unique_ptr<Network> make_fast_network(std::span<const Link> links, Tolerance tolerance);

/// SimGrid's own solver: the exact reference.
std::unique_ptr<Network> make_reference_network(std::span<const Link> links);

} // namespace fabricast
