#include "sim/collectives/two_level.hpp"

#include "sim/library/selector.hpp"

namespace fabricast {
namespace {

Steps nothing() {
  co_return;
}

} // namespace

Steps in_two_levels(CollectiveKind kind, const Call& call) {
  const NodeGroups& groups = call.selector->node_groups(*call.communicator);
  const auto leader_of = [&groups, root = call.root](int group) {
    return group == groups.group_of[root] ? root : groups.positions[group].front();
  };
  const int my_group = groups.group_of[call.me];
  const std::vector<int>& neighbours = groups.positions[my_group];
  const auto part = [&call](CollectiveKind part_kind, std::size_t size, int me, int root) {
    const Call smaller{
        .size = static_cast<int>(size), .me = me, .root = root, .bytes = call.bytes, .selector = call.selector};
    return size > 1 ? call.selector->choose(part_kind, smaller) : nothing();
  };
  const auto inside = [&](CollectiveKind part_kind) {
    return among(
        part(part_kind, neighbours.size(), groups.index_in_group[call.me], groups.index_in_group[leader_of(my_group)]),
        [&neighbours](int index) { return neighbours[index]; });
  };

  Steps before = kind == CollectiveKind::bcast
                     ? nothing()
                     : inside(kind == CollectiveKind::barrier ? kind : CollectiveKind::reduce);
  Steps between = call.me == leader_of(my_group)
                      ? among(part(kind, groups.positions.size(), my_group, groups.group_of[call.root]), leader_of)
                      : nothing();
  Steps after = kind == CollectiveKind::reduce ? nothing() : inside(CollectiveKind::bcast);
  return in_turn(in_turn(std::move(before), std::move(between)), std::move(after));
}

} // namespace fabricast
