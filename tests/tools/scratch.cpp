#include "tests/tools/scratch.hpp"

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "tests/support.hpp"
#include "tools/format/text.hpp"

namespace fabricast::test {

Scratch::Scratch() {
  std::string name = std::filesystem::temp_directory_path() / "fabricast-test-XXXXXX";
  REQUIRE(mkdtemp(name.data()) != nullptr);
  root_ = name;
  folder_ = root_ / "work";
  std::filesystem::create_directory(folder_);
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(root_, ignored);
}

void Scratch::write(const std::string& name, const std::string& text) const {
  std::ofstream(folder_ / name) << text;
}

Completed Scratch::shell(const std::string& command) const {
  const std::string line = fmt::format("cd {} && PATH={}:\"$PATH\" bash -o pipefail -c {} </dev/null >../out 2>../err",
                                       shell_word(folder_), shell_word(FABRICAST_BIN_DIR), shell_word(command));
  const int status = std::system(line.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read_file(root_ / "out"), read_file(root_ / "err")};
}

std::string Scratch::output_of(const std::string& command) const {
  const Completed completed = shell(command);
  REQUIRE_MESSAGE(completed.status == 0, command, "\n", completed.err);
  return completed.out;
}

std::string read_file(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

} // namespace fabricast::test
