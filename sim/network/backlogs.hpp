#pragma once

#include <vector>

#include "sim/containers/heap.hpp"
#include "sim/containers/pool.hpp"
#include "sim/containers/prefetch.hpp"
#include "sim/network/network.hpp"

namespace fabricast {

/// For each path, the flows behind the one that ends first, by the count of served bytes at which each ends. Flows of
/// like size end in the order in which they start, and wait in a list; only those that overtake need a heap.
class Backlogs {
public:
  void add_path() { backlogs_.append(1); }

  void push(PathId path, HeapEntry flow) {
    Backlog& backlog = backlogs_[path];
    if (backlog.in_order.empty() || flow.key >= backlog.last_key) {
      backlog.last_key = flow.key;
      backlog.in_order.push(waiting_, waiting_.add({flow.key, flow.id}));
      return;
    }
    if (backlog.overtaking == none) {
      backlog.overtaking = static_cast<std::int32_t>(heaps_.size());
      heaps_.emplace_back();
    }
    heaps_[backlog.overtaking].push(flow);
    ++backlog.overtakers;
  }

  HeapEntry pop(PathId path) {
    Backlog& backlog = backlogs_[path];
    if (backlog.overtakers > 0) {
      Heap& heap = heaps_[backlog.overtaking];
      if (const HeapEntry flow = heap.top();
          backlog.in_order.empty() || flow.key < waiting_[backlog.in_order.first].key) {
        heap.erase(0);
        --backlog.overtakers;
        return flow;
      }
    }
    const std::int32_t next = backlog.in_order.pop(waiting_);
    waiting_.remove(next);
    return {waiting_[next].key, waiting_[next].flow};
  }

  void expect(PathId path) const { prefetch(backlogs_[path]); }

  /// A hint that `pop` is near.
  void expect_pop(PathId path) const {
    const Backlog& backlog = backlogs_[path];
    if (!backlog.in_order.empty()) {
      prefetch(waiting_[backlog.in_order.first]);
    }
    if (backlog.overtakers > 0) {
      const Heap& heap = heaps_[backlog.overtaking];
      prefetch_at<2 * cache_line_bytes>(&heap.top());
      prefetch(heap[heap.size() - 1]);
    }
  }

private:
  struct Waiting {
    double key;
    FlowId flow;
    std::int32_t next = none;
  };

  struct Backlog {
    double last_key = 0; // of `in_order`
    Chain in_order;
    std::int32_t overtaking = none; // in `heaps_`
    std::int32_t overtakers = 0;
  };

  LargeVector<Backlog> backlogs_;
  Pool<Waiting> waiting_;
  std::vector<Heap> heaps_;
};

} // namespace fabricast
