#include "tests/support.hpp"
#include "tests/workloads/tally.hpp"

namespace fabricast::test {
namespace {

Loop loop_of(const std::string& workload, const Words& options, const Resources& resources) {
  return plan_of(workload, options, resources)->loop().value_or(Loop{0, 0});
}

} // namespace

TEST_CASE("a ping-pong is two messages for each iteration, whatever the number of ranks") {
  const Words options{{"bytes", "1KiB"}, {"iterations", "3"}};
  const Tally tally = tally_of(*plan_of("pingpong", options, {5}));
  CHECK(tally.messages == 6);
  CHECK(tally.bytes == 6 * 1024);
  CHECK(loop_of("pingpong", options, {5}).operations == 6);
  CHECK_MENTIONS(refusal([] { plan_of("pingpong", {}, {1}); }), "two ranks");
}

TEST_CASE("each pair sends its windows, acknowledged if they go one way") {
  Words options{{"bytes", "100"}, {"iterations", "2"}, {"window", "5"}};
  CHECK(tally_of(*plan_of("bandwidth", options, {7})).bytes == 3 * 2 * (5 * 100 + 4));
  options.insert({{"ways", "both"}, {"pairs", "2"}});
  CHECK(tally_of(*plan_of("bandwidth", options, {7})).bytes == 2 * 2 * 2 * 5 * 100);
  CHECK_MENTIONS(refusal([] { plan_of("pingpong", {{"pairs", "4"}}, {7}); }), "--ranks 8");
}

TEST_CASE("alltoall counts --bytes for each peer, but under NCCL for all of them") {
  CHECK(tally_of(*plan_of("alltoall", {{"bytes", "700"}, {"iterations", "2"}}, {7, Device::gpu})).bytes ==
        2 * 7 * 6 * 100);
  CHECK(tally_of(*plan_of("alltoall", {{"bytes", "100"}, {"iterations", "2"}}, {7})).bytes == 2 * 7 * 6 * 100);
}

TEST_CASE("each group does the whole pattern, and the ranks after them idle") {
  Words options{{"bytes", "100"}, {"iterations", "1"}, {"group-size", "3"}};
  CHECK(tally_of(*plan_of("alltoall", options, {11})).messages == 3 * 3 * 2);
  CHECK(tally_of(*plan_of("sendrecv", options, {11})).messages == 3 * 3);
  options["groups"] = "2";
  CHECK(tally_of(*plan_of("pingpong", options, {11})).messages == 2 * 2);
  CHECK_MENTIONS(refusal([&] { plan_of("barrier", options, {5}); }), "need 6 ranks");
}

TEST_CASE("local kernels do their own benchmarks' work on every rank") {
  const Words copy{{"bytes", "100"}, {"iterations", "2"}};
  CHECK(tally_of(*plan_of("memcpy", copy, {3})).packed_bytes == 3 * 2 * 300);
  const Words both_ways{{"bytes", "100"}, {"iterations", "2"}, {"to", "gpu"}, {"ways", "both"}};
  CHECK(tally_of(*plan_of("memcpy", both_ways, {3, Device::gpu})).copied_bytes == 3 * 2 * 200);
  CHECK_MENTIONS(refusal([&] { plan_of("memcpy", both_ways, {3}); }), "--device gpu");
  CHECK(tally_of(*plan_of("gemm", {{"size", "10x20x30"}, {"iterations", "1"}}, {3})).flops == 3 * 2 * 6000);
  CHECK_MENTIONS(refusal([] { plan_of("gemm", {{"size", "10000"}}, {1, Device::cpu, 1e9}); }), "2.4 GB");
  const Tally transforms = tally_of(*plan_of("local-fft", {{"size", "16"}, {"iterations", "1"}}, {3}));
  CHECK(transforms.flops == near(3 * 5 * 4096 * 12));
  CHECK(transforms.messages == 0);
}

TEST_CASE("large jobs simulate fewer iterations") {
  CHECK(loop_of("alltoall", {}, {16}).operations == 10);
  CHECK(loop_of("alltoall", {}, {1000}).operations == 1);
}

TEST_CASE("broadcasts overlap in a loop under NCCL, but not under MPI") {
  CHECK(loop_of("bcast", {}, {8, Device::gpu}).operations == 10);
  CHECK(loop_of("bcast", {}, {8, Device::cpu}).operations == 1);
  CHECK(loop_of("bcast", {}, {8, Device::cpu}).runs == 10);
}

TEST_CASE("buffers that do not fit are refused with a size that does") {
  const auto too_large = [] { plan_of("alltoall", {{"bytes", "1GB"}}, {100, Device::cpu, 1e9}); };
  CHECK(suggested(refusal(too_large), "--bytes") == "5000000");
  CHECK_MENTIONS(refusal([] { plan_of("alltoallv", {}, {1'000'000}); }), "limit");
}

TEST_CASE("the chosen options of every workload give the same plan again") {
  for (const Workload& workload : workloads()) {
    const Resources resources{6, Device::cpu, 1e9};
    const Options chosen = workload.plan({}, resources)->chosen();
    CHECK(!chosen.values.empty());
    CHECK(workload.plan(chosen, resources)->chosen().values == chosen.values);
  }
}

} // namespace fabricast::test
