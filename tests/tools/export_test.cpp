#include "tests/support.hpp"
#include "tests/tools/scratch.hpp"
#include "tools/format/json.hpp"

namespace fabricast::test {
namespace {

/// Half a round trip under stock smpirun, started by the very command that the export prints.
Seconds smpi_pingpong(const std::string& job, Bytes bytes) {
  const Scratch scratch;
  const std::string printed = scratch.output_of("fabricast platform export -o machine.xml " + job);
  const std::size_t start = printed.find("smpirun -np");
  REQUIRE(start != std::string::npos);
  scratch.write("0.ti", fmt::format("0 init\n0 send 1 0 {0}\n0 recv 1 0 {0}\n0 finalize\n", bytes));
  scratch.write("1.ti", fmt::format("1 init\n1 recv 0 0 {0}\n1 send 0 0 {0}\n1 finalize\n", bytes));
  scratch.write("index", "0.ti\n1.ti\n");
  const std::string log =
      scratch.output_of(printed.substr(start, printed.find('\n', start) - start) + " -replay index 2>&1");
  const std::string label = "Simulation time ";
  REQUIRE_MESSAGE(log.find(label) != std::string::npos, log);
  return std::stod(log.substr(log.find(label) + label.size())) / 2;
}

} // namespace

TEST_CASE("a large ping-pong under stock smpirun matches run, inside a node and between nodes") {
  constexpr Bytes bytes = 256 << 20;
  for (const std::string job :
       {"--nodes 1 --ranks 2", "--nodes 2 --ranks 2 --set nic.bandwidth=40Gb/s",
        "--platform a100-sxm4 --nodes 1 --ranks 2", "--nodes 2 --ranks 2 --set nic.count=2 --set mpi.rails=1",
        "--platform sdumont --class X1120 --nodes 2 --ranks 2",
        "--nodes 2 --ranks 2 --set fabric.topology=torus --set fault.slow-links=router0-to-router1:25%",
        "--nodes 1 --ranks 2 --set fabric.topology=rail-optimised --set nic.count=2"}) {
    INFO(job);
    const std::string command =
        fmt::format("fabricast run pingpong --json --library openmpi --bytes {} {}", bytes, job);
    CHECK(smpi_pingpong(job, bytes) == near(result_from_json(Scratch().output_of(command)).time_s, 0.05));
  }
}

TEST_CASE("all of Phoenix exports in under 25 MB") {
  const Scratch scratch;
  scratch.output_of("fabricast platform export --platform phoenix -o phoenix.xml");
  CHECK(std::filesystem::file_size(scratch.folder() / "phoenix.xml") < 25'000'000);
  CHECK(std::filesystem::file_size(scratch.folder() / "phoenix.hosts") > 0);
}

TEST_CASE("the printed command survives the shell") {
  const Scratch scratch;
  const std::string printed = scratch.output_of(R"(fabricast platform export -o "Ana's \$1 idea.xml")");
  const std::string words = scratch.output_of("printf '<%s>' " + printed.substr(printed.find("smpirun -np")));
  CHECK_MENTIONS(words, "<-platform><Ana's $1 idea.xml><-hostfile><Ana's $1 idea.hosts>");
}

} // namespace fabricast::test
