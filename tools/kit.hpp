#pragma once

#include <string>
#include <vector>

namespace fabricast {

struct WrittenKit {
  std::string folder;
  std::vector<std::string> files; // within it
};

/// Writes every file under tools/kit, which the build embeds, into `folder`. Throws InputError.
WrittenKit write_kit(const std::string& folder);

} // namespace fabricast
