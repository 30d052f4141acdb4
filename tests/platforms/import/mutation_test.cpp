#include <cstdlib>
#include <random>

#include "platforms/import/text.hpp"
#include "tests/platforms/import/fixtures.hpp"

namespace fabricast::test {
namespace {

std::string mutated(std::string text, const std::string& other, std::mt19937& random) {
  const Texts words = {"0", "-1", "99999999999", "2147483647", "65", "[", "]",  "\"", "'",    "\n", " ",       "|",
                       "=", ",",  "x",           "\x1b[",      "#",  "(", "\\", "<",  "\xff", ":",  "[1-300]", "."};
  for (std::size_t edits = 1 + random() % 4; edits > 0 && !text.empty(); --edits) {
    const std::size_t at = random() % text.size();
    switch (random() % 5) {
      case 0:
        text.erase(at, random() % 40);
        break;
      case 1:
        text.insert(at, other.substr(random() % other.size(), random() % 200));
        break;
      case 2:
        text.insert(at, text.substr(random() % text.size(), random() % 200));
        break;
      case 3: // a number, if there is one
        text.replace(std::min(text.find_first_of("0123456789", at), at + 20) % text.size(), 1, words[random() % 5]);
        break;
      default:
        text.replace(at, random() % 2, words[random() % words.size()]);
    }
  }
  return text;
}

} // namespace

// For a longer run, set FABRICAST_MUTATIONS, and perhaps FABRICAST_MUTATION_FOLDER to other files to start from.
TEST_CASE("damaged listings are imported or refused, and nothing else") {
  const char* asked = std::getenv("FABRICAST_MUTATIONS");
  const char* folder = std::getenv("FABRICAST_MUTATION_FOLDER");
  const int rounds = asked == nullptr ? 1500 : std::stoi(asked);
  std::vector<importing::SourceFile> files = importing::read_source(folder == nullptr ? fixture_folder : folder).files;
  // hwloc reads those, and may abort; the program runs it in a worker.
  std::erase_if(files, [](const importing::SourceFile& file) { return importing::contains(file.text, "<topology"); });
  std::mt19937 random(rounds);
  int imported = 0;
  for (int round = 0; round < rounds; ++round) {
    const std::string& other = files[random() % files.size()].text;
    Texts texts = {mutated(files[random() % files.size()].text, other, random), other};
    texts.resize(1 + random() % 2);
    CAPTURE(texts.front());
    try {
      const ImportedMachine machine = import_texts(texts);
      REQUIRE(machine.summary.nodes > 0);
      ++imported;
    } catch (const InputError& error) {
      // A file that we wrote ourselves must be well formed.
      REQUIRE_MESSAGE(!importing::contains(error.what(), "not valid TOML"), error.what());
    }
  }
  CHECK(imported > rounds / 4);
  CHECK(imported < rounds);
}

} // namespace fabricast::test
