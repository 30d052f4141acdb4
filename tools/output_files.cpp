#include "tools/output_files.hpp"

#include <csignal>
#include <cstring>
#include <list>
#include <utility>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sim/errors.hpp"

namespace fabricast {
namespace {

namespace fs = std::filesystem;

/// While one exists, signals wait.
class HeldSignals {
public:
  HeldSignals() {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before_);
  }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals() { sigprocmask(SIG_SETMASK, &before_, nullptr); }

private:
  sigset_t before_{};
};

/// A file that is not yet in place. It has no name while it is written, so that even SIGKILL leaves nothing behind,
/// except on file systems that cannot do that, such as NFS.
class Draft {
public:
  Draft(const OutputFile& file, std::size_t number) : file_(file) {
    std::error_code error;
    place_ = fs::weakly_canonical(fs::absolute(file.path, error), error); // through a symbolic link, not over it
    if (error || (fs::exists(place_) && !fs::is_regular_file(place_))) {
      refuse(error ? error.message() : "it is not a plain file");
    }
    if (fs::exists(place_) && access(place_.c_str(), W_OK) != 0) {
      refuse(std::strerror(errno));
    }
    name_ = place_.parent_path() / fmt::format(".fabricast-{}-{}", getpid(), number);
    unlink(name_.c_str());
    const mode_t mode = file.text.starts_with("#!") ? 0777 : 0666;
    if (access(descriptors, X_OK) == 0) {
      descriptor_ = open(place_.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
    }
    is_nameless_ = descriptor_ >= 0;
    if (!is_nameless_ && (descriptor_ = open(name_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode)) < 0) {
      refuse(std::strerror(errno));
    }
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    if (descriptor_ >= 0) {
      close(descriptor_);
    }
    unlink(name_.c_str());
  }

  void fill() const {
    if (struct stat old{}; stat(place_.c_str(), &old) == 0) {
      fchmod(descriptor_, old.st_mode & ACCESSPERMS); // a private file stays private
    }
    append(file_.text);
    std::vector<char> block(file_.source >= 0 ? 1 << 16 : 0);
    for (off_t offset = 0, got = 1; file_.source >= 0 && got > 0; offset += got) {
      got = pread(file_.source, block.data(), block.size(), offset);
      check(got >= 0);
      append({block.data(), static_cast<std::size_t>(got)});
    }
  }

  /// A file server may report a full disk only now.
  void finish() {
    const std::string self = fmt::format("{}/{}", descriptors, descriptor_);
    check(!is_nameless_ || linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name_.c_str(), AT_SYMLINK_FOLLOW) == 0);
    check(close(std::exchange(descriptor_, -1)) == 0);
  }

  void move_in() const { check(rename(name_.c_str(), place_.c_str()) == 0); }

private:
  static constexpr const char* descriptors = "/proc/self/fd";

  const OutputFile& file_;
  fs::path place_, name_;
  int descriptor_ = -1;
  bool is_nameless_ = false;

  [[noreturn]] void refuse(std::string_view reason) const {
    throw InputError("cannot write '{}': {}", file_.path.string(), reason);
  }

  void check(bool succeeded) const {
    if (const int error = errno; !succeeded) {
      throw std::system_error(error, std::generic_category(), fmt::format("cannot write '{}'", file_.path.string()));
    }
  }

  void append(std::string_view text) const {
    while (!text.empty()) {
      const ssize_t written = write(descriptor_, text.data(), text.size());
      check(written >= 0);
      text.remove_prefix(written);
    }
  }
};

} // namespace

void write_files(const std::vector<OutputFile>& files) {
  const HeldSignals until_all_are_moved_in_or_removed;
  std::list<Draft> drafts;
  for (const OutputFile& file : files) {
    drafts.emplace_back(file, drafts.size()).fill();
  }
  for (Draft& draft : drafts) {
    draft.finish();
  }
  for (const Draft& draft : drafts) {
    draft.move_in();
  }
}

} // namespace fabricast
