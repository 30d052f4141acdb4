#pragma once

#include <cstddef>

namespace fabricast {

inline constexpr std::size_t cache_line_bytes = 64;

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
}

} // namespace fabricast
