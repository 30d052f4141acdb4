#pragma once

#include <span>
#include <string_view>

namespace fabricast {

/// A data file compiled into the program by `fabricast_embed` (embed.cmake).
struct EmbeddedFile {
  std::string_view name; // without folder or extension, unless a base folder was given
  std::string_view text;
};

} // namespace fabricast
