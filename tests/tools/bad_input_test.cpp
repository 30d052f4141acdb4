#include "tests/support.hpp"
#include "tests/tools/scratch.hpp"

namespace fabricast::test {
namespace {

void check_refused(const Scratch& scratch, const std::string& arguments, std::initializer_list<const char*> mentions) {
  INFO(arguments);
  const Completed completed = scratch.shell("fabricast " + arguments);
  CHECK(completed.status == 2);
  CHECK(completed.out.empty());
  for (const char* part : mentions) {
    CHECK_MENTIONS(completed.err, part);
  }
}

std::string two_hosts(const std::string& links_and_routes) {
  return R"(<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1"><zone id="z" routing="Full"><host id="a" speed="1Gf"/><host id="b" speed="1Gf"/>)" +
         links_and_routes + "</zone></platform>\n";
}

} // namespace

TEST_CASE("a misspelt name gets the nearest valid one") {
  const Scratch scratch;
  check_refused(scratch, "rnu fft", {"command 'rnu'", "mean 'run'"});
  check_refused(scratch, "platform shwo", {"mean 'show'"});
  check_refused(scratch, "run ftt --size 64", {"workload 'ftt'", "mean 'fft'"});
  check_refused(scratch, "run fft --sise=64 --json", {"option '--sise'", "mean '--size'"});
  check_refused(scratch, "run fft --exchange p2pp", {"--exchange", "mean 'p2p'"});
  check_refused(scratch, "run fft --platform sdumnot", {"mean 'sdumont'"});
  check_refused(scratch, "run fft --platform sdumont --class B711", {"B711", "mean 'B710'"});
  check_refused(scratch, "run fft --set nic.bandwith=200Gb/s", {"nic.bandwith", "mean 'nic.bandwidth'"});
  check_refused(scratch, "run fft --set nic.bandwidth=200Gb/z", {"unit 'Gb/z'", "did you mean"});
  check_refused(scratch, "run alltoall --algorithm pairwize", {"mean 'pairwise'"});
}

TEST_CASE("a word in the wrong place is told where it belongs") {
  const Scratch scratch;
  scratch.write("a.trace", "");
  check_refused(scratch, "run allreduce --size 1M", {"Its own are --bytes"});
  check_refused(scratch, "run fft --nic.count 2", {"--set nic.count=VALUE"});
  check_refused(scratch, "run fft --vary nodes=1,2", {"belongs to sweep and search"});
  check_refused(scratch, "run fft --set nic.count=2 fabric.taper=4", {"a --set or --vary of its own"});
  check_refused(scratch, "run a.trace", {"`replay` takes a trace"});
  check_refused(scratch, "run allreduce --bytes 1,048,576", {"one number with commas"});
  check_refused(scratch, "sweep fft --nodes 1,2", {"--vary nodes=1,2"});
  check_refused(scratch, "sweep fft --vary nodes=1,2 -o -", {"--json prints"});
}

TEST_CASE("an incomplete command says what it lacks") {
  const Scratch scratch;
  check_refused(scratch, "run", {"fft", "hpl-ai"});
  check_refused(scratch, "platform", {"list", "export"});
  check_refused(scratch, "run fft --size", {"--size"});
  check_refused(scratch, "run fft --nb 256", {"fft has no option --nb", "hpl-ai"});
  check_refused(scratch, "run fft 150", {"'150'"});
  check_refused(scratch, "platform route a", {"TO"});
  check_refused(scratch, "platform export", {"--output"});
}

TEST_CASE("an impossible job gets its cause") {
  const Scratch scratch;
  check_refused(scratch, "run fft --ranks 100 --grid 25x40", {"25x40", "100"});
  check_refused(scratch, "run fft --platform sdumont --class B710 --nodes 5000", {"5000", "504"});
  check_refused(scratch, "run fft --nodes 2 --set nic.bandwidth=0Gb/s", {"nic.bandwidth", "out of range"});
  check_refused(scratch, "run fft --nodes -1", {"--nodes"});
  check_refused(scratch, "run fft --ranks 99999999999999999999", {"--ranks"});
  check_refused(scratch, "run hpl-ai --n 1e30", {"--n", "out of range"});
}

TEST_CASE("the size that a refusal for memory suggests really runs") {
  const Scratch scratch;
  for (const std::string job : {"fft --size 9000", "hpl-ai --n 9000000", "alltoall --bytes 900GB"}) {
    const Completed refused = scratch.shell("fabricast run " + job + " --ranks 6");
    CHECK(refused.status == 2);
    CHECK_MENTIONS(refused.err, "does not fit in memory");
    const std::string suggestion = refused.err.substr(refused.err.rfind("--"));
    CHECK(scratch.shell(fmt::format("fabricast run {} --ranks 6 {}", job, suggestion)).status == 0);
  }
}

TEST_CASE("a broken platform file is bad input, even where SimGrid aborts on it") {
  const Scratch scratch;
  const std::string link = R"(<link id="wire" bandwidth="1GBps" latency="1us"/>)";
  const std::string route = R"(<route src="a" dst="b"><link_ctn id="wire"/></route>)";
  scratch.write("cut.toml", "name = \"cut\"\n[nic\n");
  scratch.write("cut.xml", two_hosts(link).substr(0, 170));
  scratch.write("twice.xml", two_hosts(link + link + route));
  scratch.write("unrouted.xml", two_hosts(link));
  scratch.write("dead.xml", two_hosts(R"(<link id="wire" bandwidth="0GBps" latency="1us"/>)" + route));
  check_refused(scratch, "run pingpong --platform cut.toml", {"cut.toml", "2"});
  check_refused(scratch, "run pingpong --platform cut.xml", {"cut.xml"});
  check_refused(scratch, "run pingpong --platform twice.xml", {"twice.xml", "wire"});
  check_refused(scratch, "platform show twice.xml", {"twice.xml", "wire"});
  check_refused(scratch, "run pingpong --platform unrouted.xml", {"route"});
  check_refused(scratch, "run pingpong --platform dead.xml", {"dead.xml", "bandwidth"});
  check_refused(scratch, "run pingpong --platform absent.xml", {"absent.xml"});
}

TEST_CASE("an export that cannot write both files leaves the old one as it was") {
  const Scratch scratch;
  scratch.write("p.xml", "old");
  std::filesystem::create_directory(scratch.folder() / "p.hosts");
  check_refused(scratch, "platform export -o p.xml", {"p.hosts"});
  check_refused(scratch, "platform export -o absent/p.xml", {"absent/p.xml"});
  check_refused(scratch, "platform export -o p.toml", {".xml"});
  CHECK(scratch.shell("ulimit -f 1; fabricast platform export --nodes 4 -o q.xml").status == 1);
  CHECK(scratch.output_of("cat p.xml; ls -A") == "oldp.hosts\np.xml\n");
}

TEST_CASE("output that cannot be written gives status 1, not a signal") {
  const Scratch scratch;
  CHECK(scratch.shell("fabricast reference >/dev/full").status == 1);
  CHECK(scratch.shell("mkfifo pipe; exec 3<>pipe 4>pipe 3<&-; fabricast reference >&4").status == 1);
}

} // namespace fabricast::test
