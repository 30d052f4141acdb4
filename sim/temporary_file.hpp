#pragma once

#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <system_error>

#include <unistd.h>

namespace fabricast {

/// A nameless file in TMPDIR, which a child process shares. It is gone when they end, however that happens.
class TemporaryFile {
public:
  TemporaryFile() {
    const char* folder = std::getenv("TMPDIR"); // a batch job may inherit one that its node lacks
    std::string name = std::string(folder != nullptr && access(folder, W_OK) == 0 ? folder : P_tmpdir) + "/XXXXXX";
    const int made = mkstemp(name.data());
    check(made >= 0);
    unlink(name.c_str());
    file_.reset(fdopen(made, "w+"));
    check(file_ != nullptr);
  }

  int descriptor() const { return fileno(file_.get()); }

  /// Replaces the contents with what `write` puts into the stream that it is given.
  template <class Write>
  void fill(Write write) {
    check(std::fseek(file_.get(), 0, SEEK_SET) == 0);
    check(ftruncate(descriptor(), 0) == 0);
    write(file_.get());
    check(std::fflush(file_.get()) == 0 && std::ferror(file_.get()) == 0);
    check(std::fseek(file_.get(), 0, SEEK_SET) == 0);
  }

  void fill_with(const std::string& text) {
    fill([&](FILE* stream) { std::fwrite(text.data(), 1, text.size(), stream); });
  }

  /// Returns the offset at which the bytes start.
  std::int64_t append(std::string_view bytes) {
    const std::int64_t offset = size_bytes();
    errno = ENOSPC; // which a short write does not set
    check(pwrite(descriptor(), bytes.data(), bytes.size(), offset) == std::ssize(bytes));
    return offset;
  }

  void read(std::int64_t offset, std::span<char> bytes) const {
    check(pread(descriptor(), bytes.data(), bytes.size(), offset) == std::ssize(bytes));
  }

  std::string read() const {
    std::string text(size_bytes(), '\0');
    read(0, text);
    return text;
  }

private:
  std::int64_t size_bytes() const { return lseek(descriptor(), 0, SEEK_END); }

  static void check(bool succeeded) {
    if (!succeeded) {
      throw std::system_error(errno, std::generic_category(),
                              "cannot use a temporary file; point TMPDIR at a folder with room");
    }
  }

  std::unique_ptr<FILE, int (*)(FILE*)> file_{nullptr, std::fclose};
};

} // namespace fabricast
