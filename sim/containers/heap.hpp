#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <span>

#include "sim/containers/lists.hpp"
#include "sim/containers/prefetch.hpp"

namespace fabricast {

struct HeapEntry {
  double key;
  std::int32_t id;
};

struct IgnoreMoves {
  void operator()(std::int32_t /*id*/, std::size_t /*position*/) const {}
};

/// A flat min-heap whose entries can be changed or removed: `moved(id, position)` tells their owner where they are.
/// Boost's mutable heaps allocate a list node for each entry, which is too slow for the event loop.
template <class Entries>
class HeapOf {
public:
  HeapOf() = default;
  explicit HeapOf(Entries entries) : entries_(entries) {}

  bool empty() const { return size() == 0; }
  std::size_t size() const { return entries_.size(); }
  const HeapEntry& top() const { return *entries_.begin(); }
  /// The least key; infinity if there is none.
  double least() const { return empty() ? std::numeric_limits<double>::infinity() : top().key; }

  template <class Moved = IgnoreMoves>
  void push(HeapEntry entry, Moved moved = {}) {
    entries_.push_back(entry);
    rise(size() - 1, entry, moved);
  }

  template <class Moved = IgnoreMoves>
  void erase(std::size_t position, Moved moved = {}) {
    const HeapEntry last = entries_.pop_back();
    if (position < size()) {
      replace(position, last, moved);
    }
  }

  template <class Moved = IgnoreMoves>
  void replace(std::size_t position, HeapEntry entry, Moved moved = {}) {
    if (entry.key < entries_.begin()[position].key) {
      rise(position, entry, moved);
    } else {
      sink(position, entry, moved);
    }
  }

  /// A `moved` that calls `expect(id, lead)` at each of the last levels that an entry climbs on its way to the top.
  template <class Expect>
  static auto looking_ahead(bool is_worthwhile, Expect expect) {
    return [expect, horizon = is_worthwhile ? level_starts[5] : 0](std::int32_t id, std::size_t position) {
      if (position >= horizon || position == 0) {
        return;
      }
      position >= level_starts[4]   ? expect(id, Lead::farthest)
      : position >= level_starts[3] ? expect(id, Lead::far)
      : position >= level_starts[2] ? expect(id, Lead::middle)
                                    : expect(id, Lead::near);
    };
  }

private:
  static constexpr std::size_t arity = 4;
  static constexpr std::array<std::size_t, 6> level_starts = {0, 1, 5, 21, 85, 341};

  template <class Moved>
  void rise(std::size_t position, HeapEntry entry, Moved moved) {
    HeapEntry* entries = entries_.begin();
    for (; position > 0 && entry.key < entries[(position - 1) / arity].key; position = (position - 1) / arity) {
      moved((entries[position] = entries[(position - 1) / arity]).id, position);
    }
    moved((entries[position] = entry).id, position);
  }

  template <class Moved>
  void sink(std::size_t position, HeapEntry entry, Moved moved) {
    const std::size_t count = size();
    HeapEntry* entries = entries_.begin();
    for (std::size_t first = position * arity + 1; first < count; first = position * arity + 1) {
      std::size_t least = first;
      if (first + arity <= count) {
        // Which child is least cannot be predicted, so it is found by arithmetic rather than by branches.
        const HeapEntry* child = entries + first;
        const std::size_t left = child[1].key < child[0].key ? 1 : 0;
        const std::size_t right = child[3].key < child[2].key ? 3 : 2;
        const auto is_right =
            static_cast<std::size_t>(std::min(child[2].key, child[3].key) < std::min(child[0].key, child[1].key));
        least += left ^ ((left ^ right) & -is_right);
      } else {
        for (std::size_t other = first + 1; other < count; ++other) {
          least = entries[other].key < entries[least].key ? other : least;
        }
      }
      if (entries[least].key >= entry.key) {
        break;
      }
      moved((entries[position] = entries[least]).id, position);
      position = least;
    }
    moved((entries[position] = entry).id, position);
  }

  Entries entries_;
};

/// Starts three entries into a cache line, so that the four children of each entry share one.
class SiblingsInLine {
public:
  std::size_t size() const { return entries_.size() - gap; }
  HeapEntry* begin() const { return entries_.begin() + gap; }
  void push_back(HeapEntry entry) { entries_.push_back(entry); }
  HeapEntry pop_back() { return entries_.pop_back(); }

private:
  static constexpr std::size_t gap = cache_line_bytes / sizeof(HeapEntry) - 1;

  LargeVector<HeapEntry> entries_{gap};
};

using Heap = HeapOf<SiblingsInLine>;

/// Many small heaps, each named by a List.
class Heaps {
public:
  auto operator[](List& list) { return HeapOf<Lists<HeapEntry>::Editor>({lists_, list}); }

  /// A hint that the top will soon be read or erased.
  void expect(List list) const {
    const std::span<const HeapEntry> entries = lists_[list];
    prefetch_at(entries.data());
    if (entries.size() > 4) {
      prefetch_at(entries.data() + 4);
      prefetch_at(&entries.back());
    }
  }

private:
  Lists<HeapEntry> lists_;
};

} // namespace fabricast
