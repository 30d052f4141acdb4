#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace fabricast::traces {

/// A nameless file in the folder for temporary files. It is gone when the process ends, however that happens.
class ScratchFile {
public:
  ScratchFile();
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile();

  int descriptor() const { return descriptor_; }

  /// Returns the offset at which the bytes start.
  std::int64_t append(std::string_view bytes);
  void read(std::int64_t offset, std::span<char> bytes) const;

private:
  int descriptor_;
  std::int64_t size_bytes_ = 0;
};

} // namespace fabricast::traces
