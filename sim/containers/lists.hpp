#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>

#include "sim/containers/large_vector.hpp"

namespace fabricast {

/// Where one of `Lists` is. It is a third of a vector's size, so that its holder can stay within a cache line.
struct List {
  std::uint32_t first_block = 0;
  std::uint32_t size : 27 = 0;
  std::uint32_t order : 5 = 0; // it has room for 2 ^ (order - 1) blocks; none at order 0
};

/// Many short lists in one array. Adding to any of them invalidates the spans of all.
template <class Item>
class Lists {
public:
  /// One of the lists, as if it were a vector.
  struct Editor {
    Lists& lists;
    List& list;

    std::size_t size() const { return list.size; }
    Item* begin() const { return lists[list].data(); }
    void push_back(Item item) const { lists.push_back(list, item); }
    Item pop_back() const { return begin()[--list.size]; }
  };

  std::span<Item> operator[](List list) { return {items_.begin() + list.first_block * block_items, list.size}; }
  std::span<const Item> operator[](List list) const { return const_cast<Lists&>(*this)[list]; }

  static std::size_t room(List list) { return (std::size_t{1} << list.order >> 1) * block_items; }

  void reserve(List& list, std::size_t size) {
    if (size > room(list)) [[unlikely]] {
      enlarge(list, size);
    }
  }

  void push_back(List& list, Item item) {
    reserve(list, list.size + 1);
    ++list.size;
    (*this)[list].back() = item;
  }

  void assign(List& list, std::span<const Item> items) {
    reserve(list, items.size());
    list.size = items.size();
    std::ranges::copy(items, (*this)[list].begin());
  }

private:
  static constexpr std::size_t block_items = 32 / sizeof(Item);

  void enlarge(List& list, std::size_t size) {
    List larger = list;
    larger.order = 1 + std::bit_width((size - 1) / block_items);
    if (free_[larger.order].empty()) {
      larger.first_block = static_cast<std::uint32_t>(items_.size() / block_items);
      items_.append(room(larger));
    } else {
      larger.first_block = free_[larger.order].pop_back();
    }
    if (list.order > 0) {
      std::ranges::copy((*this)[list], (*this)[larger].begin());
      free_[list.order].push_back(list.first_block);
    }
    list = larger;
  }

  LargeVector<Item> items_;
  std::array<LargeVector<std::uint32_t>, 32> free_; // first blocks, by order
};

} // namespace fabricast
