#pragma once

#include <string>
#include <vector>

namespace fabricast::importing {

struct SourceFile {
  std::string name, text;
};

/// One argument of an import: a file, or the files of a folder or an archive.
struct Source {
  std::string name;
  std::vector<SourceFile> files;
};

/// Throws InputError.
Source read_source(const std::string& path);

} // namespace fabricast::importing
