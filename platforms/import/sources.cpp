#include "platforms/import/sources.hpp"

#include <algorithm>
#include <filesystem>
#include <memory>

#include <archive.h>
#include <archive_entry.h>

#include "platforms/input.hpp"

namespace fabricast::importing {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t most_bytes = 256'000'000; // of a file, or of all in an archive or a folder

/// Nothing is unpacked to disk. Nothing comes back if it is not a tar archive.
std::optional<std::vector<SourceFile>> read_archive(const std::string& path) {
  const std::unique_ptr<archive, decltype(&archive_read_free)> reader(archive_read_new(), archive_read_free);
  archive_read_support_filter_gzip(reader.get());
  archive_read_support_format_tar(reader.get());
  if (archive_read_open_filename(reader.get(), path.c_str(), 1 << 16) != ARCHIVE_OK) {
    return std::nullopt;
  }
  std::vector<SourceFile> files;
  std::int64_t room = most_bytes;
  archive_entry* entry = nullptr;
  for (int status = 0; (status = archive_read_next_header(reader.get(), &entry)) != ARCHIVE_EOF;) {
    const std::int64_t size = status < ARCHIVE_WARN ? -1 : archive_entry_size(entry);
    if (size > room) {
      throw InputError("{}: an archive may hold at most {} bytes", path, most_bytes);
    }
    room -= size;
    std::string text(std::max<std::int64_t>(size, 0), '\0');
    if (size < 0 || archive_read_data(reader.get(), text.data(), text.size()) != size) {
      throw InputError("{}: the archive is damaged or cut short; copy it again", path);
    }
    if (const char* name = archive_entry_pathname(entry); size > 0 && name != nullptr) {
      files.push_back({fmt::format("{}/{}", path, fs::path(name).filename().string()), std::move(text)});
    }
  }
  return files;
}

SourceFile read_plain(const std::string& path) {
  return {path, read_text_file(path, "file", most_bytes)};
}

std::vector<SourceFile> read_folder(const std::string& path) {
  std::vector<std::string> paths;
  std::uintmax_t bytes = 0;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(path, error)) {
    if (entry.is_regular_file(error) && !entry.path().filename().string().starts_with('.')) {
      paths.push_back(entry.path());
      bytes += entry.file_size();
    }
  }
  if (bytes > most_bytes) {
    throw InputError("{}: a folder may hold at most {} bytes", path, most_bytes);
  }
  std::vector<SourceFile> files;
  std::ranges::transform(paths, std::back_inserter(files), read_plain);
  return files;
}

} // namespace

Source read_source(const std::string& path) {
  std::error_code error;
  Source source{path};
  if (fs::is_directory(path, error)) {
    source.files = read_folder(path);
  } else if (auto files = fs::is_regular_file(path, error) ? read_archive(path) : std::nullopt) {
    source.files = std::move(*files);
  } else {
    source.files.push_back(read_plain(path));
  }
  std::ranges::sort(source.files, {}, &SourceFile::name);
  return source;
}

} // namespace fabricast::importing
