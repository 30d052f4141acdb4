#include "workloads/traces/scratch_file.hpp"

#include <cstdlib>
#include <filesystem>
#include <system_error>
#include <utility>

#include <unistd.h>

namespace fabricast::traces {
namespace {

void require(bool succeeded) {
  if (!succeeded) {
    throw std::system_error(errno == 0 ? ENOSPC : errno, std::generic_category(),
                            "cannot use a temporary file; point TMPDIR at a folder with room");
  }
}

} // namespace

ScratchFile::ScratchFile() {
  std::string name = std::filesystem::temp_directory_path() / "fabricast-XXXXXX";
  descriptor_ = mkstemp(name.data());
  require(descriptor_ >= 0);
  unlink(name.c_str());
}

ScratchFile::~ScratchFile() {
  close(descriptor_);
}

std::int64_t ScratchFile::append(std::string_view bytes) {
  errno = 0;
  require(write(descriptor_, bytes.data(), bytes.size()) == std::ssize(bytes));
  return std::exchange(size_bytes_, size_bytes_ + std::ssize(bytes));
}

void ScratchFile::read(std::int64_t offset, std::span<char> bytes) const {
  require(pread(descriptor_, bytes.data(), bytes.size(), offset) == std::ssize(bytes));
}

} // namespace fabricast::traces
