#include "tests/measurements/shelf.hpp"

namespace fabricast::test {
namespace {

const std::string latency = "# OSU MPI Latency Test v7.0\n# Size Latency (us)\n8 1.50\n";
const std::string allreduce = "# OSU MPI Allreduce Latency Test v7.0\n# Size Avg Latency(us)\n8 4.50\n";

std::string first_job(const MeasurementFile& file) {
  return job_text(file.measurements.at(0));
}

} // namespace

TEST_CASE("every log that does not say where it ran is asked about at once, whatever its name") {
  const Shelf shelf;
  shelf.write("latency_2nodes.txt", latency);
  shelf.write("allreduce_4nodes_64ranks.txt", allreduce);
  const std::string message = refusal([&] { shelf.read({"."}); });
  CHECK_MENTIONS(message, "latency_2nodes.txt does not say where its 2 ranks ran; give --nodes 1 or --nodes 2");
  CHECK_MENTIONS(message, "64ranks.txt does not say how many ranks ran");
  CHECK_MENTIONS(refusal_of(allreduce, ":nodes=2"), "two of --nodes");
  CHECK_MENTIONS(refusal_of(latency, ":ranks-per-node=32"), "--nodes 1 or --nodes 2");
  CHECK_MENTIONS(refusal_of(latency, ":nodes=4"), "--nodes 1 or --nodes 2");
}

TEST_CASE("a list overrides the command's options, and an operand overrides both") {
  const Shelf shelf;
  for (const char* name : {"a_inter", "b_inter", "c_intra", "d.old"}) {
    shelf.write(name, allreduce);
  }
  shelf.write("e", latency);
  shelf.write("list",
              "# ours\nfabricast-logs 1\n* library=mpich\n*_intra nodes=1 nic.count=2 # one node\n*.old skip\n");
  const std::vector<MeasurementFile> files =
      shelf.read({".", "b_*:nodes=4:ranks=8"}, {"", {{{"nodes", "2"}, {"ranks-per-node", "16"}}}});
  REQUIRE(files.size() == 4);
  CHECK_MENTIONS(first_job(files[0]), "library=mpich nodes=2 ranks=32 ranks-per-node=16 ");
  CHECK_MENTIONS(first_job(files[1]), "nodes=4 ranks=8 ranks-per-node=2 ");
  CHECK_MENTIONS(first_job(files[2]), "nodes=1 ranks=16 ranks-per-node=16 nic.count=2");
  CHECK_MENTIONS(first_job(files[3]), "nodes=2 pairs=1 ranks=2 ranks-per-node=1 ");
}

TEST_CASE("faults in what is given are placed") {
  CHECK_MENTIONS(refusal_of(latency, ":node=2"), "did you mean 'nodes'");
  CHECK_MENTIONS(refusal_of(latency, ":nodes"), "NAME=VALUE");
  CHECK_MENTIONS(refusal_of("fabricast-logs 1\n\n* nodes=two\n"), "file:3: --nodes: 'two' is not a number");
  CHECK_MENTIONS(refusal_of("fabricast-logs 2\n"), "'fabricast-logs 1'");
  CHECK_MENTIONS(refusal([] { Shelf().read({"absent:nodes=2"}); }), "absent': No such file");
}

TEST_CASE("a file with nothing usable is refused if it is named, and listed if it is in a folder") {
  const Shelf shelf;
  shelf.write("notes", "Ran fine.\n");
  shelf.write("core", std::string("\0\1", 2));
  CHECK_MENTIONS(refusal([&] { shelf.read({"."}); }), "there is nothing usable");
  shelf.write("run", latency);
  const std::vector<MeasurementFile> files = shelf.read({".:nodes=2"});
  CHECK_MENTIONS(left_out(files.at(0)), "not UTF-8");
  CHECK_MENTIONS(left_out(files.at(1)), "neither a run table");
  CHECK_MENTIONS(refusal([&] { shelf.read({"run:nodes=2", "notes"}); }), "notes has nothing usable");
}

} // namespace fabricast::test
