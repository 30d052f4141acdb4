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

TEST_CASE("what the fuzzers found is refused") {
  const Scratch scratch;
  scratch.output_of("cp -r '" FABRICAST_SOURCE_DIR "'/tests/fuzz/{findings,seeds/otf2} .");
  scratch.output_of("cp findings/huge-group.def otf2/traces.def");
  CHECK(scratch.shell(FABRICAST_IS_SANITIZED ? "fabricast replay otf2" : "ulimit -v 1000000; fabricast replay otf2")
            .status == 2);
  CHECK(scratch.shell("fabricast import findings/hwloc-crash.xml -o m.toml").status == 2);
}

} // namespace fabricast::test
