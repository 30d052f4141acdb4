#pragma once

#include <memory>

#include "platforms/fabric/topology.hpp"

namespace fabricast {

/// A value of fabric.topology.
struct FabricKind {
  using Maker = std::unique_ptr<Topology>(const FabricPlan& plan, Wiring& wiring);

  std::string name;
  Maker* make = nullptr;
  std::vector<std::string> keys;                               // that shape it
  void (*count_nodes)(Machine& machine, int fabric) = nullptr; // if its shape fixes how many nodes there are
};

const std::vector<FabricKind>& fabric_kinds();
const FabricKind& kind_of(const NodeClass& node);

/// Whether `key` shapes some kinds of fabric, but not that of `node`.
bool shapes_other_fabrics(std::string_view key, const NodeClass& node);

FabricKind::Maker make_fat_tree, make_rails, make_dragonfly, make_dragonfly_plus, make_torus, make_graph;

} // namespace fabricast
