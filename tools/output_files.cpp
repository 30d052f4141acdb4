#include "tools/output_files.hpp"

#include <csignal>
#include <cstring>
#include <fstream>

#include <unistd.h>

#include "sim/errors.hpp"

namespace fabricast {
namespace {

namespace fs = std::filesystem;

void append(int source, std::ofstream& stream) {
  std::vector<char> block(1 << 16);
  ssize_t got = 0;
  for (off_t offset = 0; (got = pread(source, block.data(), block.size(), offset)) > 0; offset += got) {
    stream.write(block.data(), got);
  }
  if (got < 0) {
    stream.setstate(std::ios::failbit);
  }
}

/// Files that are not yet in place. Signals wait until they have been moved in or removed.
class Drafts {
public:
  Drafts() {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &signals_before_);
  }
  Drafts(const Drafts&) = delete;
  Drafts& operator=(const Drafts&) = delete;
  ~Drafts() {
    for (const auto& [draft, place] : moves_) {
      unlink(draft.c_str());
    }
    sigprocmask(SIG_SETMASK, &signals_before_, nullptr);
  }

  void add(const OutputFile& file) {
    std::error_code error;
    const fs::path place = fs::weakly_canonical(file.path, error); // through a symbolic link, not over it
    if (error || (fs::exists(place) && !fs::is_regular_file(place))) {
      throw InputError("cannot write '{}': {}", file.path.string(), error ? error.message() : "it is not a plain file");
    }
    const fs::path draft = place.parent_path() / fmt::format(".fabricast-{}-{}", getpid(), moves_.size());
    moves_.emplace_back(draft, place);
    std::ofstream stream(draft, std::ios::binary);
    if (!stream) {
      throw InputError("cannot write '{}': {}", file.path.string(), std::strerror(errno));
    }
    stream << file.text;
    if (file.source >= 0) {
      append(file.source, stream);
    }
    stream.close();
    if (!stream) {
      throw std::system_error(errno, std::generic_category(), fmt::format("cannot write '{}'", file.path.string()));
    }
    if (file.text.starts_with("#!")) {
      fs::permissions(draft, fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec,
                      fs::perm_options::add);
    }
  }

  void move_in() const {
    for (const auto& [draft, place] : moves_) {
      fs::rename(draft, place);
    }
  }

private:
  sigset_t signals_before_{};
  std::vector<std::pair<fs::path, fs::path>> moves_;
};

} // namespace

void write_files(const std::vector<OutputFile>& files) {
  Drafts drafts;
  for (const OutputFile& file : files) {
    drafts.add(file);
  }
  drafts.move_in();
}

} // namespace fabricast
