#pragma once

#include "sim/nccl/tuning.hpp"

namespace fabricast::nccl {

/// The time to set up the channels of one call.
Seconds channel_start(const Protocol& protocol, int channels);

/// The chunks of one collective on their way through GPUs and links. Its bytes are simulated as flows; this gives the
/// time that the pipeline takes beyond those flows on idle links.
class Pipeline {
public:
  /// `bytes` is the whole buffer.
  Pipeline(const Protocol& protocol, const Channels& channels, const Plan& plan, Shape shape, Bytes bytes);

  Seconds beyond_ring_flows(CollectiveKind kind) const;
  Seconds beyond_tree_flows() const;
  /// Of a broadcast or a reduction on several rings. One that follows its like starts before that has ended.
  Seconds beyond_chain_flows(bool follows_its_like) const;

  /// How many chunks each channel of a broadcast has.
  double chunks() const;
  /// A GPU's fixed time for each chunk.
  Seconds step() const { return step_; }
  /// Its time for one channel's whole share, if no link holds it up.
  Seconds copy_time() const { return share_ / rate_; }
  /// Whether GPUs that call again and again would hand chunks on faster than the links carry them.
  bool outruns_links() const;

private:
  /// These take the bytes of one channel, and count on the others doing the same.
  Seconds busy(double bytes) const;
  Seconds hops(double bytes, int local_hops, int network_hops, double nic_load = 1) const;
  Seconds flows(double local_bytes, double network_bytes) const;
  double tree_chunk() const;
  bool waits_for_chunks() const { return wire_.signal == WireProtocol::Signal::after_each_chunk; }

  const Channels& channels_;
  const WireProtocol& wire_;
  int rings_;
  double share_; // bytes for each channel
  Seconds call_overhead_, step_;
  BytesPerSecond rate_, local_rate_, nic_rate_; // of payload, for each channel
};

} // namespace fabricast::nccl
