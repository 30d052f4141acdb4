#include "tests/traces/desk.hpp"

namespace fabricast::test {
namespace {

const std::string recorded_run = R"(fabricast-trace 1
ranks 3
buffers host
rank 0 host=a
phase set-up
compute 4s
send 1 1000 tag=1 took=1s
phase solve
compute 2s
send 2 1e9 took=3s
allreduce bytes=8 took=1s
rank 1 host=b
phase set-up
compute 6s
phase solve
recv 0 tag=1 took=2s
unsupported MPI_Put took=0.5s
allreduce bytes=8 took=2.5s
rank 2 host=a
phase set-up
compute 5s
phase solve
recv 0 took=5s
allreduce bytes=8 took=1s
end
)";

struct RecordedRun : Desk {
  RecordedRun() { write("t", recorded_run); }
};

} // namespace

TEST_CASE_FIXTURE(RecordedRun, "predicted time stands beside recorded time for each kind of call") {
  const Replay all = replay("t" + on_star);
  CHECK(all.result.time_s == near(7, 1e-4));
  CHECK(all.trace.recorded_time_s == near(11));
  CHECK(activity(all, "compute").predicted_s == near(17.0 / 3));
  CHECK(activity(all, "compute").recorded_s == near(17.0 / 3));
  CHECK(activity(all, "send").predicted_s == near(1.0 / 3, 1e-4));
  CHECK(activity(all, "send").recorded_s == near(4.0 / 3));
  CHECK(activity(all, "allreduce").predicted_s == near(0.5 / 3, 1e-3));
  CHECK(all.trace.unsupported.at("MPI_Put") == 1);
  CHECK_MENTIONS(shell("fabricast replay t").err, "MPI_Put (1 call)");
}

TEST_CASE_FIXTURE(RecordedRun, "a region leaves out set-up, and the messages that cross its edge") {
  for (const std::string region : {"solve", "5.5s.."}) {
    const Replay part = replay(fmt::format("t --summary --region {}{}", region, on_star));
    CHECK(part.result.time_s == near(region == "solve" ? 3 : 2.5, 1e-4));
    CHECK(matrix_of(part).at({0, 2}).second >= 1'000'000'000);
    CHECK(matrix_of(part)[{0, 1}].second < 1000);
  }
  CHECK(replay("t --region ..3s" + on_star).result.time_s == near(3));
  CHECK_MENTIONS(complaint("replay t --region solv"), "did you mean 'solve'?");
  CHECK_MENTIONS(complaint("replay t --region 20s.."), "ends at 11");
}

TEST_CASE_FIXTURE(RecordedRun, "measured compute scales to the target") {
  const Replay halved = replay("t --compute-scale 0.5" + on_star);
  CHECK(halved.result.time_s == near(4, 1e-4));
  CHECK(activity(halved, "unsupported").predicted_s == near(0.5 / 3));
  CHECK(replay("t --platform sdumont --class B710 --recorded-on sdumont:B710").trace.compute_scale == near(1));
  const double newer = replay("t --platform sdumont --class X1120 --recorded-on sdumont:B710").trace.compute_scale;
  CHECK(newer < 1);
  CHECK(replay("t --platform sdumont --class B710 --recorded-on sdumont:X1120").trace.compute_scale == near(1 / newer));
}

TEST_CASE_FIXTURE(RecordedRun, "placement and link speed decide what a message crosses") {
  const auto send_time = [&](const std::string& options) {
    return activity(replay("t --jitter 0 " + options), "send").predicted_s;
  };
  const std::string slow = " --set nic.bandwidth=1Gb/s";
  CHECK(replay("t --placement recorded").result.nodes == 2);
  CHECK(send_time("--placement recorded" + slow) == near(send_time("--placement recorded"), 0.01));
  CHECK(send_time("--nodes 2" + slow) > 10 * send_time("--nodes 2"));
}

TEST_CASE("the summary counts every message by pair and by size") {
  const Desk desk;
  desk.write("t", native({"send 1 100\nsend 1 128\nrecv 1", "recv 0\nrecv 0\nsend 0 129"}));
  const Replay replay = desk.replay("t --summary");
  CHECK(matrix_of(replay) == Matrix{{{0, 1}, {2, 228}}, {{1, 0}, {1, 129}}});
  REQUIRE(replay.trace.sizes.size() == 2);
  CHECK(replay.trace.sizes[0].up_to_bytes == 128);
  CHECK(replay.trace.sizes[0].messages == 2);
  CHECK_MENTIONS(desk.output_of("fabricast replay t --summary"), "228 B");
}

} // namespace fabricast::test
