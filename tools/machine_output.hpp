#pragma once

#include <string>

namespace fabricast {

/// The machine file that `import` or `calibrate` writes. Users correct such files, so each ends with a checksum, and an
/// old one that does not match its own is kept under another name.
class MachineOutput {
public:
  /// Looks at what stands at `path` now.
  explicit MachineOutput(std::string path);

  /// Says where the old file will be kept; empty if there is nothing to keep.
  std::string notice() const;
  /// Writes both files, or neither.
  void write(const std::string& text) const;

private:
  std::string path_, old_text_, kept_path_;
};

} // namespace fabricast
