#pragma once

#include <functional>

#include "sim/replay.hpp"
#include "tests/support.hpp"

// Hand-built platforms and programs, so that the simulator is tested with nothing from the layers above it.

namespace fabricast::test {

/// Nodes of one endpoint each under a two-level tree with static routes. It is literal unless a test says otherwise.
class Tree final : public Allocation {
public:
  struct Shape {
    int nodes = 2;
    int ranks_per_node = 1;
    int nodes_per_leaf = 8;
    int spines = 8;
    BytesPerSecond cable = 1e10;
    Seconds hop = 1e-6;
    BytesPerSecond memory = 4e10;
    BytesPerSecond core_copy = unlimited;
  };

  explicit Tree(const Shape& shape);

  void append_route(EndpointId from, EndpointId to, std::vector<LinkId>& route) const override;
  PathClass path_class(EndpointId from, EndpointId to) const override;
  std::string link_name(LinkId link) const override { return std::to_string(link); }

private:
  Shape shape_;
};

/// A program given as lists of operations.
class Script final : public Program {
public:
  explicit Script(Rank ranks, int lanes = 1);

  Script& add(Rank rank, std::initializer_list<Operation> operations, int lane = 0);
  /// Adds the collective to every rank, on a communicator of them all.
  Script& add_to_all(op::Collective collective);

  Rank ranks() const override { return static_cast<Rank>(world_.members.size()); }
  bool has_wildcards() const override { return uses_wildcards; }
  int lanes() const override { return lanes_; }
  Stream<Operation> operations(Rank rank, int lane) const override;

  bool uses_wildcards = false;

private:
  int lanes_;
  Communicator world_;
  std::vector<std::vector<Operation>> lists_;
};

using Settings = std::map<std::string, std::string>;

/// Lists every link in the outcome.
Outcome run(const Program& program, const Allocation& allocation, const Settings& options = {});

/// Runs `check` with the options of each solver.
void for_each_solver(const std::function<void(const Settings&)>& check);

} // namespace fabricast::test
