#pragma once

#include "sim/containers/heap.hpp"
#include "sim/containers/pool.hpp"
#include "sim/containers/prefetch.hpp"

namespace fabricast {

/// The flows of one path, by the count of served bytes at which each ends. Flows of like size end in the order in
/// which they start, and wait in a list; only those that overtake need a heap.
class FlowQueue {
public:
  struct Waiting {
    double key;
    std::int32_t flow;
    std::int32_t next = none;
  };
  using Store = Pool<Waiting>; // shared by all queues

  bool empty() const { return size_ == 0; }
  std::int32_t size() const { return size_; }
  const HeapEntry& top() const { return first_; }

  void push(HeapEntry entry, Store& store) {
    if (size_++ == 0) {
      first_ = entry;
      return;
    }
    if (entry.key < first_.key) {
      std::swap(entry, first_);
    }
    if (in_order_.empty() || entry.key >= last_key_) {
      last_key_ = entry.key;
      in_order_.push(store, store.add({entry.key, entry.id}));
    } else {
      overtaking_.push(entry);
    }
  }

  void pop(Store& store) {
    if (--size_ == 0) {
      return;
    }
    if (in_order_.empty() || overtaking_.least() < store[in_order_.first].key) {
      first_ = overtaking_.top();
      overtaking_.erase(0);
    } else {
      const std::int32_t next = in_order_.pop(store);
      first_ = {store[next].key, store[next].flow};
      store.remove(next);
    }
  }

  /// A hint that `pop` is near.
  void expect_pop(const Store& store) const {
    if (!in_order_.empty()) {
      prefetch(store[in_order_.first]);
    }
    if (!overtaking_.empty()) {
      prefetch_at<2 * cache_line_bytes>(&overtaking_.top());
      prefetch(overtaking_[overtaking_.size() - 1]);
    }
  }

private:
  HeapEntry first_{};
  double last_key_ = 0; // of `in_order_`
  Chain in_order_;
  Heap overtaking_;
  std::int32_t size_ = 0;
};

} // namespace fabricast
