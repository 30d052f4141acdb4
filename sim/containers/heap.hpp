#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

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
class Heap {
public:
  bool empty() const { return entries_.empty(); }
  std::size_t size() const { return entries_.size(); }
  const HeapEntry& top() const { return entries_.front(); }
  /// The least key; infinity if there is none.
  double least() const {
    if (empty()) {
      return std::numeric_limits<double>::infinity();
    }
    return top().key;
  }
  const HeapEntry& operator[](std::size_t position) const { return entries_[position]; }

  template <class Moved = IgnoreMoves>
  void push(HeapEntry entry, Moved moved = {}) {
    entries_.push_back(entry);
    rise(entries_.size() - 1, entry, moved);
  }

  template <class Moved = IgnoreMoves>
  void erase(std::size_t position, Moved moved = {}) {
    const HeapEntry last = entries_.back();
    entries_.pop_back();
    if (position < entries_.size()) {
      replace(position, last, moved);
    }
  }

  template <class Moved = IgnoreMoves>
  void replace(std::size_t position, HeapEntry entry, Moved moved = {}) {
    if (entry.key < entries_[position].key) {
      rise(position, entry, moved);
    } else {
      sink(position, entry, moved);
    }
  }

private:
  static constexpr std::size_t arity = 4;

  template <class Moved>
  void place(std::size_t position, HeapEntry entry, Moved moved) {
    entries_[position] = entry;
    moved(entry.id, position);
  }

  template <class Moved>
  void rise(std::size_t position, HeapEntry entry, Moved moved) {
    while (position > 0 && entry.key < entries_[(position - 1) / arity].key) {
      place(position, entries_[(position - 1) / arity], moved);
      position = (position - 1) / arity;
    }
    place(position, entry, moved);
  }

  template <class Moved>
  void sink(std::size_t position, HeapEntry entry, Moved moved) {
    const std::size_t size = entries_.size();
    const HeapEntry* entries = entries_.data();
    for (std::size_t first = position * arity + 1; first < size; first = position * arity + 1) {
      std::size_t least = first;
      if (first + arity <= size) {
        // Which child is least cannot be predicted, so it is found by arithmetic rather than by branches.
        const HeapEntry* child = entries + first;
        const std::size_t left = child[1].key < child[0].key ? 1 : 0;
        const std::size_t right = child[3].key < child[2].key ? 3 : 2;
        const auto is_right =
            static_cast<std::size_t>(std::min(child[2].key, child[3].key) < std::min(child[0].key, child[1].key));
        least += left ^ ((left ^ right) & -is_right);
      } else {
        for (std::size_t other = first + 1; other < size; ++other) {
          least = entries[other].key < entries[least].key ? other : least;
        }
      }
      if (entries[least].key >= entry.key) {
        break;
      }
      place(position, entries[least], moved);
      position = least;
    }
    place(position, entry, moved);
  }

  std::vector<HeapEntry> entries_;
};

} // namespace fabricast
