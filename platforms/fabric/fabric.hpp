#pragma once

#include <memory>

#include "platforms/fabric/shortest_paths.hpp"
#include "platforms/fabric/topology.hpp"

namespace fabricast {

/// All the fabrics of a machine, joined by bridges, with their faults.
class Fabric {
public:
  /// All that routing needs to know of a NIC.
  struct Plug {
    Port port;
    std::int32_t fabric = 0;
    std::uint64_t hash = 0; // of the NIC and the seed
  };
  /// What flows share: a way, or from `Wiring::ways()` on, a pool.
  using ChannelId = std::int32_t;
  static constexpr ChannelId no_channel = -1;

  /// `counts` holds the nodes of each class. The machine must outlive it.
  Fabric(const Machine& machine, std::vector<int> counts, std::uint64_t seed);
  Fabric(const Fabric&) = delete;
  Fabric& operator=(const Fabric&) = delete;

  const std::vector<int>& counts() const { return counts_; }
  const Wiring& wiring() const { return wiring_; }
  Plug plug(NodeRef node, int nic) const;
  bool joins(const Plug& one, const Plug& other) const { return islands_[one.port.at] == islands_[other.port.at]; }
  /// The plugs must be joined.
  void append_route(const Plug& from, const Plug& to, std::vector<WayId>& route) const;
  /// Otherwise all NICs of a switch have the same routes.
  bool routes_by_source() const;
  /// The live ways that routes among `plugs` may take.
  std::vector<WayId> ways_among(const std::vector<Plug>& plugs) const;

  /// One or two, then `no_channel`.
  std::array<ChannelId, 2> channels_of(WayId way) const;
  std::string channel_name(ChannelId channel) const;
  std::vector<Link> channels;

  int switches() const;
  /// A line on each fabric.
  std::vector<std::string> describe() const;

private:
  struct Part {
    FabricPlan plan;
    std::unique_ptr<Topology> topology;
    bool is_hashed = false;
    Cables bridge;
  };

  const Machine& machine_;
  const std::vector<int> counts_;
  const std::uint64_t seed_;
  Wiring wiring_;
  std::vector<Part> parts_;
  std::vector<std::int32_t> part_of_class_;
  SwitchId bridges_ = 0; // where the fabrics meet, if there are several
  bool has_dead_cables_ = false;
  std::vector<SwitchId> islands_;
  mutable ShortestPaths detours_{wiring_};

  void add_parts();
  void add_bridges();
  void add_channels();
  void append_part(const Part& part, SwitchId from, Port to, std::uint32_t pick, std::vector<WayId>& route) const;
};

} // namespace fabricast
