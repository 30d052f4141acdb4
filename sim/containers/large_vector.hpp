#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

namespace fabricast {

/// Memory that starts on a cache line. Once large, it grows without being copied, so a job never holds its records
/// twice, and lies on huge pages: with small ones, most reads at random would also miss the address translation cache.
class GrowingMemory {
public:
  GrowingMemory() = default;
  GrowingMemory(GrowingMemory&& other) noexcept { *this = std::move(other); }
  GrowingMemory& operator=(GrowingMemory&& other) noexcept {
    std::swap(start_, other.start_);
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~GrowingMemory();

  void* start() const { return start_; }
  std::size_t bytes() const { return bytes_; }
  /// Keeps the contents, but may move them. Throws std::bad_alloc.
  void grow(std::size_t least_bytes);
  /// Gives memory back once far less of it is in use.
  void trim(std::size_t used_bytes) {
    if (4 * used_bytes + most_idle_bytes < bytes_) [[unlikely]] {
      halve();
    }
  }

private:
  static constexpr std::size_t most_idle_bytes = std::size_t{8} << 20;

  void halve();

  void* start_ = nullptr;
  std::size_t bytes_ = 0;
};

/// A vector of plain records in such memory.
template <class Item>
class LargeVector {
  static_assert(std::is_trivially_copyable_v<Item>);

public:
  LargeVector() = default;
  explicit LargeVector(std::size_t size) { append(size); }

  bool empty() const { return size_ == 0; }
  std::size_t size() const { return size_; }
  Item* begin() const { return static_cast<Item*>(memory_.start()); }
  Item* end() const { return begin() + size_; }
  Item& operator[](std::size_t index) { return begin()[index]; }
  const Item& operator[](std::size_t index) const { return begin()[index]; }

  /// The item must not be one of its own.
  void push_back(const Item& item) { std::construct_at(extend(1), item); }
  Item pop_back() {
    memory_.trim(size_ * sizeof(Item));
    return begin()[--size_];
  }
  void append(std::size_t count) { std::uninitialized_value_construct_n(extend(count), count); }

private:
  Item* extend(std::size_t count) {
    if ((size_ + count) * sizeof(Item) > memory_.bytes()) [[unlikely]] {
      memory_.grow((size_ + count) * sizeof(Item));
    }
    return begin() + std::exchange(size_, size_ + count);
  }

  GrowingMemory memory_;
  std::size_t size_ = 0;
};

} // namespace fabricast
