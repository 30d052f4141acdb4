#include "tools/kit.hpp"

#include <algorithm>
#include <fstream>

#include "sim/embedded_file.hpp"
#include "sim/errors.hpp"
#include "tools/output_files.hpp"

namespace fabricast {

std::span<const EmbeddedFile> kit_files();

namespace {

bool holds(const std::filesystem::path& path, std::string_view text) {
  std::ifstream file(path, std::ios::binary);
  return std::filesystem::is_regular_file(path) &&
         std::equal(text.begin(), text.end(), std::istreambuf_iterator<char>(file), {});
}

} // namespace

WrittenKit write_kit(const std::string& folder) {
  if (folder.empty()) {
    throw InputError("kit needs the name of a folder to write");
  }
  WrittenKit written{folder};
  std::vector<OutputFile> files;
  for (const EmbeddedFile& file : kit_files()) {
    const std::filesystem::path path = std::filesystem::path(folder) / file.name;
    std::error_code error;
    if (std::filesystem::exists(path, error) && !holds(path, file.text)) {
      throw InputError("'{}' exists, and is not as in this kit; name a new folder, or remove that file", path.string());
    }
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
