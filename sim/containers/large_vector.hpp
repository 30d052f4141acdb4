#pragma once

#include <new>
#include <vector>

#include <sys/mman.h>

namespace fabricast {

/// Asks for huge pages under large arrays. A big job reads its records at random, and with small pages most reads
/// would also miss the address translation cache.
template <class Item>
struct HugePageAllocator {
  using value_type = Item;
  static constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;

  HugePageAllocator() = default;
  template <class Other>
  explicit HugePageAllocator(const HugePageAllocator<Other>& /*other*/) {}

  Item* allocate(std::size_t count) {
    const std::size_t bytes = count * sizeof(Item);
    void* memory = ::operator new(bytes, alignment_for(bytes));
    if (bytes >= huge_page_bytes) {
      madvise(memory, bytes, MADV_HUGEPAGE); // only a hint, so its failure is none
    }
    return static_cast<Item*>(memory);
  }

  void deallocate(Item* memory, std::size_t count) { ::operator delete(memory, alignment_for(count * sizeof(Item))); }
  bool operator==(const HugePageAllocator&) const = default;

private:
  static std::align_val_t alignment_for(std::size_t bytes) {
    return std::align_val_t{bytes >= huge_page_bytes ? huge_page_bytes : alignof(Item)};
  }
};

template <class Item>
using LargeVector = std::vector<Item, HugePageAllocator<Item>>;

} // namespace fabricast
