#pragma once

#include <cstdint>

#include "sim/containers/large_vector.hpp"

namespace fabricast {

inline constexpr std::int32_t none = -1;

/// Records named by small integers and reused last-freed first, so that memory follows what is in flight and stays
/// in cache. `add` invalidates references.
template <class Record>
class Pool {
public:
  std::int32_t add(const Record& record) {
    if (free_.empty()) {
      records_.push_back(Record(record)); // a copy, since it may be one of them
      return static_cast<std::int32_t>(records_.size() - 1);
    }
    const std::int32_t id = free_.pop_back();
    records_[id] = record;
    return id;
  }

  void remove(std::int32_t id) { free_.push_back(id); }
  std::size_t in_use() const { return records_.size() - free_.size(); }
  Record& operator[](std::int32_t id) { return records_[id]; }
  const Record& operator[](std::int32_t id) const { return records_[id]; }

private:
  LargeVector<Record> records_;
  LargeVector<std::int32_t> free_;
};

/// First in, first out, through the `next` field of pooled records.
struct Chain {
  std::int32_t first = none;
  std::int32_t last = none;

  bool empty() const { return first == none; }

  template <class Record>
  void push(Pool<Record>& pool, std::int32_t id) {
    (empty() ? first : pool[last].next) = id;
    last = id;
  }

  template <class Record>
  std::int32_t pop(const Pool<Record>& pool) {
    const std::int32_t id = first;
    first = id == last ? none : pool[id].next;
    return id;
  }
};

} // namespace fabricast
