#pragma once

#include <filesystem>
#include <string>

namespace fabricast::test {

struct Completed {
  int status = 0;
  std::string out, err;
};

/// An empty folder in which to type commands as a user would, with the built `fabricast` on the path.
class Scratch {
public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  const std::filesystem::path& folder() const { return folder_; }
  void write(const std::string& name, const std::string& text) const;
  Completed shell(const std::string& command) const;
  /// The standard output of a command that must succeed.
  std::string output_of(const std::string& command) const;

private:
  std::filesystem::path root_, folder_;
};

std::string read_file(const std::filesystem::path& path);

} // namespace fabricast::test
