#include "sim/collectives/trees.hpp"

#include <algorithm>
#include <bit>
#include <initializer_list>

#include <boost/range/adaptor/reversed.hpp>

namespace fabricast {
namespace {

/// Chains that hang from the root, each from one of `heads` (ascending, the first being 1) up to the next.
TreeNode chains(int place, int size, std::initializer_list<int> heads) {
  const auto is_head = [heads](int other) { return std::ranges::count(heads, other) > 0; };
  TreeNode node;
  if (place == 0) {
    for (const int head : heads) {
      if (head < size && (node.children.empty() || head > node.children.back())) {
        node.children.push_back(head);
      }
    }
    return node;
  }
  node.parent = is_head(place) ? 0 : place - 1;
  if (place + 1 < size && !is_head(place + 1)) {
    node.children.push_back(place + 1);
  }
  return node;
}

TreeNode k_nomial_tree(int place, int size, int radix) {
  int span = 1; // of the subtree
  while (span < size && place % (span * radix) == 0) {
    span *= radix;
  }
  TreeNode node{place == 0 ? -1 : place - place % (span * radix)};
  for (int stride = span / radix; stride > 0; stride /= radix) {
    for (int child = place + stride; child < std::min(size, place + stride * radix); child += stride) {
      node.children.push_back(child);
    }
  }
  return node;
}

} // namespace

TreeNode flat_tree(int place, int size) {
  return place == 0 ? k_nomial_tree(place, size, size) : TreeNode{0};
}

TreeNode chain(int place, int size) {
  return chains(place, size, {1});
}

/// As Open MPI lays it out: odd places descend from place 1, and even ones from place 2.
TreeNode binary_tree(int place, int size) {
  const auto width = static_cast<int>(std::bit_floor(place + 1U)); // of the place's level
  TreeNode node;
  if (place > 0) {
    node.parent = place - (place + 1 - width < width / 2 ? width / 2 : width);
  }
  for (const int child : {place + width, place + 2 * width}) {
    if (child < size) {
      node.children.push_back(child);
    }
  }
  return node;
}

/// Every subtree is a range of consecutive places.
TreeNode in_order_binary_tree(int place, int size) {
  TreeNode node;
  int top = 0;
  int end = size;
  const auto second_child = [&] { return top + 1 + (end - top) / 2; };
  while (top != place) {
    node.parent = top;
    const int middle = second_child();
    end = place < middle ? middle : end;
    top = place < middle ? top + 1 : middle;
  }
  for (const int child : {top + 1, second_child()}) {
    if (child < end) {
      node.children.push_back(child);
    }
  }
  return node;
}

TreeNode binomial_tree(int place, int size) {
  return k_nomial_tree(place, size, 2);
}

int binomial_subtree(int place, int size) {
  return place == 0 ? size : std::min(place & -place, size - place);
}

TreeNode radix_4_tree(int place, int size) {
  return k_nomial_tree(place, size, 4);
}

TreeNode modified_ring(int place, int size) {
  return chains(place, size, {1, 2});
}

TreeNode two_rings(int place, int size) {
  return chains(place, size, {1, (size + 1) / 2});
}

TreeNode modified_two_rings(int place, int size) {
  return chains(place, size, {1, 2, (size + 1) / 2});
}

Steps down_tree(Call call, TreeNode node) {
  const Bytes chunk_bytes = call.chunk_bytes < call.bytes ? call.chunk_bytes : 0;
  const bool relays = chunk_bytes > 0 && node.parent >= 0 && !node.children.empty();
  if (node.parent >= 0) {
    co_yield Step::receive(call.position_of(node.parent), relays ? Step::Then::wait_for_head : Step::Then::wait);
  }
  for (const int child : node.children) {
    const Step::Then then = child == node.children.back() ? Step::Then::wait : Step::Then::go_on;
    co_yield Step{call.position_of(child), call.bytes, -1, then, relays, 1, chunk_bytes};
  }
  if (relays) {
    co_yield Step::wait(Step::Then::wait_for_relays);
  }
}

Steps up_tree(Call call, TreeNode node) {
  // The child that a broadcast serves last has the smallest subtree, and is ready first.
  for (const int child : boost::adaptors::reverse(node.children)) {
    co_yield Step::receive(call.position_of(child));
    co_yield Step::reduce(call.bytes);
  }
  if (node.parent >= 0) {
    co_yield Step::send(call.position_of(node.parent), call.bytes);
  }
}

} // namespace fabricast
