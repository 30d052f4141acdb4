#include <sstream>
#include <vector>

#include "tests/support.hpp"
#include "tests/tools/scratch.hpp"

namespace fabricast::test {
namespace {

const std::filesystem::path source = FABRICAST_SOURCE_DIR;

struct Block {
  std::string language;
  std::vector<std::string> lines; // one that ends in a backslash includes the next
};

std::vector<Block> code_blocks(const std::string& page) {
  std::vector<Block> blocks;
  bool inside = false;
  std::istringstream lines(page);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("```")) {
      inside = !inside;
      if (inside) {
        blocks.push_back({line.substr(3)});
      }
    } else if (inside && !blocks.back().lines.empty() && blocks.back().lines.back().ends_with('\\')) {
      blocks.back().lines.back() += "\n" + line;
    } else if (inside) {
      blocks.back().lines.push_back(line);
    }
  }
  return blocks;
}

/// Runs the page's `fabricast` commands in order, and returns how many there were. A block of another language that
/// starts with the comment "# NAME.EXTENSION" is a file for them.
int follow(const std::filesystem::path& page) {
  const Scratch scratch;
  int commands = 0;
  for (const auto& [language, lines] : code_blocks(read_file(page))) {
    std::string text;
    for (const std::string& line : lines) {
      text += line + "\n";
      if (language == "sh" && line.starts_with("fabricast ")) {
        const Completed completed = scratch.shell(line);
        const std::string context = page.filename().string() + ": " + line + "\n" + completed.err;
        CHECK_MESSAGE(completed.status == 0, context);
        ++commands;
      }
    }
    const std::string name = text.starts_with("# ") ? lines.front().substr(2) : "";
    if (language != "sh" && name.find('.') != std::string::npos && name.find_first_of(" /") == std::string::npos) {
      scratch.write(name, text);
    }
  }
  return commands;
}

} // namespace

TEST_CASE("every command in the README and the docs works") {
  int commands = follow(source / "README.md");
  for (const auto& entry : std::filesystem::directory_iterator(source / "docs")) {
    commands += entry.path().extension() == ".md" ? follow(entry.path()) : 0;
  }
  CHECK(commands > 0);
}

TEST_CASE("the reference page is current") {
  const bool current = Scratch().output_of("fabricast reference") == read_file(source / "docs/reference.md");
  CHECK_MESSAGE(current, "run: build/bin/fabricast reference > docs/reference.md");
}

} // namespace fabricast::test
