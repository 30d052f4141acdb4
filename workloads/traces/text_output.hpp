#pragma once

#include <fmt/format.h>

#include "workloads/traces/lines.hpp"

namespace fabricast::traces {

/// Streams text to a file, plain or gzipped.
class TextOutput {
public:
  /// The descriptor stays the caller's.
  TextOutput(int descriptor, bool compress);

  template <class... Values>
  void print(fmt::format_string<Values...> format, Values&&... values) {
    constexpr std::size_t flush_bytes = 1 << 16;
    fmt::format_to(fmt::appender(buffer_), format, std::forward<Values>(values)...);
    if (buffer_.size() >= flush_bytes) {
      flush();
    }
  }

  /// Throws std::system_error if anything could not be written.
  void close();

private:
  void flush();

  GzipFile file_;
  fmt::memory_buffer buffer_;
};

} // namespace fabricast::traces
