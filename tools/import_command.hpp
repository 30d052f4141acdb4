#pragma once

#include "platforms/import/import.hpp"
#include "tools/platform_queries.hpp"

namespace fabricast {

struct ImportRequest {
  std::vector<std::string> files;
  ImportWishes wishes;
};

/// Writes the machine file, and returns the account of it. After an InputError, an older file is as it was.
std::string import_files(const ImportRequest& request, Format format);

} // namespace fabricast
