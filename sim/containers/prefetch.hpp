#pragma once

#include <algorithm>
#include <cstddef>

namespace fabricast {

inline constexpr std::size_t cache_line_bytes = 64;

/// Fewer busy paths than this stay in cache with their links and messages, and hints would only cost time.
inline constexpr std::size_t fewest_paths_to_prefetch = 2048;

/// How far ahead a hint comes. Where one record holds the address of the next, each is asked for one stage later.
enum class Lead { farthest, far, middle, near };

/// Asks for memory ahead of its use. A large job's records outgrow the cache, and waiting for them one at a time
/// would take longer than all of the arithmetic.
template <std::size_t bytes = cache_line_bytes>
[[gnu::always_inline]] inline void prefetch_at(const void* address) {
  for (std::size_t offset = 0; offset < bytes; offset += cache_line_bytes) {
    __builtin_prefetch(static_cast<const char*>(address) + offset);
  }
  asm volatile(""); // or GCC drops calls to functions that only prefetch, as having no effect
}

template <class Record>
[[gnu::always_inline]] inline void prefetch(const Record& record) {
  prefetch_at<sizeof(Record)>(&record);
  if constexpr (alignof(Record) < std::min(sizeof(Record), cache_line_bytes)) { // it may reach into one more line
    prefetch_at(reinterpret_cast<const char*>(&record + 1) - 1);
  }
}

} // namespace fabricast
