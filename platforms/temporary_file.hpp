#pragma once

#include <cerrno>
#include <cstdio>
#include <memory>
#include <string>
#include <system_error>

#include <unistd.h>

namespace fabricast {

/// A nameless file on disk, which a child process shares.
class TemporaryFile {
public:
  TemporaryFile() { check(file_ != nullptr); }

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

  std::string read() const {
    std::string text(lseek(descriptor(), 0, SEEK_END), '\0');
    check(pread(descriptor(), text.data(), text.size(), 0) == std::ssize(text));
    return text;
  }

private:
  static void check(bool succeeded) {
    if (!succeeded) {
      throw std::system_error(errno, std::generic_category(), "cannot use a temporary file");
    }
  }

  std::unique_ptr<FILE, int (*)(FILE*)> file_{std::tmpfile(), std::fclose};
};

} // namespace fabricast
