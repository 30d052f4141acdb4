#include "sim/collectives/node_groups.hpp"

#include <unordered_map>

namespace fabricast {

NodeGroups::NodeGroups(const Communicator& communicator, const Allocation& allocation) {
  std::unordered_map<std::int32_t, int> group_of_node;
  for (int position = 0; const Rank rank : communicator.members) {
    const auto [entry, is_new] = group_of_node.try_emplace(allocation.endpoint_of(rank).node, positions.size());
    std::vector<int>& group = is_new ? positions.emplace_back() : positions[entry->second];
    group_of.push_back(entry->second);
    index_in_group.push_back(static_cast<int>(group.size()));
    group.push_back(position++);
  }
}

} // namespace fabricast
