#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

namespace fabricast {

struct OutputFile {
  std::filesystem::path path;
  std::string_view text;
  int source = -1; // a descriptor whose whole contents follow the text
};

/// Writes every file beside its place and only then moves them in, so a failure or Ctrl-C leaves the old ones as they
/// were. A text that starts with `#!` is made executable. A path that cannot be written is an InputError.
void write_files(const std::vector<OutputFile>& files);

} // namespace fabricast
