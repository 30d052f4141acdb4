#pragma once

#include <filesystem>
#include <map>

#include "tools/study/trial.hpp"

namespace fabricast::study {

/// A SHA-1 of the text, as 36 characters.
std::string digest_of(std::string_view text);

/// Names each trial by all that decides its result: this build of the program, the job, and the contents of every file
/// that the job reads.
class Fingerprints {
public:
  std::string of(const Trial& trial);

  /// Throws InputError if a file that the trial reads has changed since it was first named.
  void check_unchanged(const Trial& trial);

private:
  struct Source {
    std::string digest;
    std::map<std::filesystem::path, std::filesystem::file_time_type> files;
  };

  std::map<std::pair<std::string, std::string>, Source> sources_; // by the input that names them

  std::vector<const Source*> sources_of(const Trial& trial);
};

} // namespace fabricast::study
