#include "tools/kit.hpp"

#include "sim/embedded_file.hpp"
#include "sim/errors.hpp"
#include "tools/output_files.hpp"

namespace fabricast {

std::span<const EmbeddedFile> kit_files();

WrittenKit write_kit(const std::string& folder) {
  if (folder.empty()) {
    throw InputError("kit needs the name of a folder to write");
  }
  WrittenKit written{folder};
  std::vector<OutputFile> files;
  for (const EmbeddedFile& file : kit_files()) {
    const std::filesystem::path path = std::filesystem::path(folder) / file.name;
    std::error_code error;
    std::filesystem::create_directories(path.parent_path(), error);
    if (error) {
      throw InputError("cannot make the folder '{}': {}", path.parent_path().string(), error.message());
    }
    files.push_back({path, file.text});
    written.files.emplace_back(file.name);
  }
  write_files(files);
  return written;
}

} // namespace fabricast
