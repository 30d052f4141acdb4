#pragma once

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
    } else {
      heaps_[backlog.overtaking].push(flow);
    }
  }

  HeapEntry pop(PathId path) {
    Backlog& backlog = backlogs_[path];
    if (auto overtaking = heaps_[backlog.overtaking];
        backlog.in_order.empty() || overtaking.least() < waiting_[backlog.in_order.first].key) {
      const HeapEntry flow = overtaking.top();
      overtaking.erase(0);
      return flow;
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
    if (backlog.overtaking.size > 0) {
      heaps_.expect(backlog.overtaking);
    }
  }

private:
  struct alignas(16) Waiting {
    double key;
    FlowId flow;
    std::int32_t next = none;
  };

  struct alignas(32) Backlog {
    double last_key = 0; // of `in_order`
    Chain in_order;
    List overtaking;
  };

  LargeVector<Backlog> backlogs_;
  Pool<Waiting> waiting_;
  Heaps heaps_;
};

} // namespace fabricast
