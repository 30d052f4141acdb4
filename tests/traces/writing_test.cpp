#include "tests/traces/desk.hpp"
#include "tools/format/json.hpp"

namespace fabricast::test {
namespace {

void check_round_trip(const std::string& workload, const std::string& job) {
  const Desk desk;
  desk.output_of(fmt::format("fabricast trace {} {} -o t.gz", workload, job));
  const std::string ran = desk.output_of(fmt::format("fabricast run {} {} --json", workload, job));
  const std::string replayed = as_json(desk.replay("t.gz " + job).result);
  CHECK_MESSAGE(replayed == ran, workload, " ", job);
}

const std::string on_gpus = "--platform sdumont --class X1120-GPU --nodes 2";

} // namespace

TEST_CASE("replaying our own trace gives exactly what run gives") {
  for (const Workload& workload : workloads()) {
    check_round_trip(workload.name + (workload.input != nullptr ? " --n 4000" : ""),
                     "--nodes 2 --ranks 6 --jitter 10%");
  }
  check_round_trip("pingpong", "");
  check_round_trip("fft --size 64", "--ranks 16 --nodes 4 --placement random --seeds 3");
  check_round_trip("allreduce --bytes 8MiB", on_gpus);
  for (const std::string options : {"--exchange p2p --transform r2c", "--exchange pipelined --layout slabs",
                                    "--exchange alltoall --precision single", "--layout bricks"}) {
    check_round_trip("fft --size 50x60x70 " + options, "--ranks 48 --nodes 3");
    check_round_trip("fft --size 64 " + options, on_gpus + " --library mpich");
  }
  check_round_trip("hpl --n 4000 --grid 1x4 --bcast 4", "--ranks 4");
  check_round_trip("hpl --n 60000 --nb 64", "--ranks 4"); // long enough to be sampled
  check_round_trip("hpl-ai", on_gpus);
}

TEST_CASE("stock SMPI replays our SimGrid traces, and agrees with us on them") {
  const Desk desk;
  for (const std::string workload : {"fft --size 96", "fft --size 96 --exchange pipelined", "pingpong --bytes 1MB",
                                     "hpl --n 2000 --nb 200", "hpl-ai --n 2000 --nb 200"}) {
    desk.output_of(fmt::format("fabricast trace {} --ranks 6 --format simgrid -o t {}", workload, on_star));
    CHECK_MESSAGE(desk.replay("t" + on_star).result.time_s == near(desk.smpi_time("t", 6), 0.05), workload);
  }
  for (const std::string workload : {"barrier", "bcast", "reduce", "allreduce", "allgather", "alltoall"}) {
    desk.output_of(fmt::format("fabricast trace {} --ranks 6 --format simgrid -o t", workload));
    CHECK_MESSAGE(desk.smpi_time("t", 6) > 0, workload);
  }
}

TEST_CASE("a SimGrid trace of sub-communicator collectives holds the messages that run sends") {
  const Desk desk;
  const std::string job = "fft --size 60 --grid 3x4";
  desk.output_of("fabricast trace " + job + " --format simgrid -o theirs && fabricast trace " + job + " -o ours");
  CHECK(matrix_of(desk.replay("theirs --summary")) == matrix_of(desk.replay("ours --summary")));
}

TEST_CASE("a failed trace leaves the old file as it was") {
  const Desk desk;
  desk.write("t", "old");
  CHECK_MENTIONS(desk.complaint("trace fft --ranks 4 --grid 3x3 -o t"), "needs 9 ranks");
  CHECK(desk.shell("ulimit -f 1; fabricast trace fft --ranks 64 -o t").status == 1);
  CHECK(read_file(desk.folder() / "t") == "old");
  CHECK(desk.output_of("ls -A") == "star.hosts\nstar.xml\nt\n");
  CHECK_MENTIONS(desk.complaint("trace fft"), "-o FILE");
}

} // namespace fabricast::test
