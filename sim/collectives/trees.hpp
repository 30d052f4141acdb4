#pragma once

#include "sim/collectives/step.hpp"

namespace fabricast {

/// One place in a tree whose root is place 0. Children are in the order in which a broadcast serves them.
struct TreeNode {
  int parent = -1;
  std::vector<int> children;
};

using TreeShape = TreeNode (*)(int place, int size);

TreeNode flat_tree(int place, int size);
TreeNode chain(int place, int size);
TreeNode binary_tree(int place, int size);
TreeNode in_order_binary_tree(int place, int size);
TreeNode binomial_tree(int place, int size);
TreeNode radix_4_tree(int place, int size);
// HPL's rings. The modified ones serve place 1 first and spare it from forwarding: it factors the next panel.
TreeNode modified_ring(int place, int size);
TreeNode two_rings(int place, int size);
TreeNode modified_two_rings(int place, int size);

/// How many places hang from one in a binomial tree, itself included. They are consecutive.
int binomial_subtree(int place, int size);

/// Sends the buffer from the root to the leaves, as a pipeline if the call has chunks.
Steps down_tree(Call call, TreeNode node);
/// Combines the buffers from the leaves to the root.
Steps up_tree(Call call, TreeNode node);

template <TreeShape shape>
Steps down(Call call) {
  return down_tree(call, shape(call.place(), call.size));
}

template <TreeShape shape>
Steps up(Call call) {
  return up_tree(call, shape(call.place(), call.size));
}

} // namespace fabricast
