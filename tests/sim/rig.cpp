#include "tests/sim/rig.hpp"

#include <numeric>

namespace fabricast::test {
namespace {

constexpr int links_per_node = 3; // up, down, memory

} // namespace

Tree::Tree(const Shape& shape) : shape_(shape) {
  nodes = shape.nodes;
  literal = true;
  processors.push_back({.vector_peak = {1e9, 1e9, 1e9}, .matrix_peak = {1e9, 1e9, 1e9}});
  for (int node = 0; node < nodes; ++node) {
    endpoints.push_back({.node = node, .host = node});
    seats.insert(seats.end(), shape.ranks_per_node, {node});
    links.insert(links.end(), 2, {shape.cable, unlimited, shape.hop, Cause::nic});
    links.push_back({shape.memory, shape.core_copy, shape.hop / 4, Cause::memory});
  }
  const int leaves = (nodes + shape.nodes_per_leaf - 1) / shape.nodes_per_leaf;
  links.insert(links.end(), std::size_t{2} * leaves * shape.spines, {shape.cable, unlimited, shape.hop, Cause::fabric});
}

void Tree::append_route(EndpointId from, EndpointId to, std::vector<LinkId>& route) const {
  if (from == to) {
    route.push_back(from * links_per_node + 2);
    return;
  }
  const auto uplink = [&](int node) {
    return nodes * links_per_node + 2 * (node / shape_.nodes_per_leaf * shape_.spines + to % shape_.spines);
  };
  route.push_back(from * links_per_node);
  if (uplink(from) != uplink(to)) {
    route.insert(route.end(), {uplink(from), uplink(to) + 1});
  }
  route.push_back(to * links_per_node + 1);
}

PathClass Tree::path_class(EndpointId from, EndpointId to) const {
  return from == to ? PathClass::self : PathClass::network;
}

Script::Script(Rank ranks, int lanes)
    : lanes_(lanes), world_{0, std::vector<Rank>(ranks)}, lists_(static_cast<std::size_t>(ranks) * lanes) {
  std::iota(world_.members.begin(), world_.members.end(), 0);
}

Script& Script::add(Rank rank, std::initializer_list<Operation> operations, int lane) {
  std::vector<Operation>& list = lists_[rank * lanes_ + lane];
  list.insert(list.end(), operations);
  return *this;
}

Script& Script::add_to_all(op::Collective collective) {
  collective.communicator = &world_;
  for (collective.position = 0; collective.position < ranks(); ++collective.position) {
    add(collective.position, {collective});
  }
  return *this;
}

Stream<Operation> Script::operations(Rank rank, int lane) const {
  for (const Operation& operation : lists_[rank * lanes_ + lane]) {
    co_yield operation;
  }
}

Outcome run(const Program& program, const Allocation& allocation, const Settings& options) {
  return replay(program, allocation, {options}, {.busiest_links = allocation.links.size()});
}

void for_each_solver(const std::function<void(const Settings&)>& check) {
  for (const std::string solver : {"fast", "simgrid"}) {
    CAPTURE(solver);
    check({{"solver", solver}});
  }
}

} // namespace fabricast::test
