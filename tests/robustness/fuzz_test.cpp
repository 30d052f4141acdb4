#include "tests/fuzz/targets.hpp"
#include "tests/support.hpp"
#include "tests/tools/scratch.hpp"

namespace fabricast::test {

TEST_CASE("each fuzz target accepts its seeds") {
  for (const FuzzTarget& target : fuzz_targets()) {
    for (const std::filesystem::path& seed : target.seeds) {
      INFO(target.name, ": ", seed.string());
      const std::string text = read_file(seed);
      CHECK(text != "");
      CHECK(refusal([&] { target.read(text); }) == "(accepted)");
    }
  }
}

} // namespace fabricast::test
