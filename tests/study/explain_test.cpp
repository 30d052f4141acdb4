#include "tools/explain/explain.hpp"

#include <nlohmann/json.hpp>

#include "tests/study/studies.hpp"
#include "tests/tools/scratch.hpp"
#include "tools/run.hpp"

namespace fabricast::test {
namespace {

struct Planted {
  std::string workload, inputs;
  std::string bottleneck, upgrade, parameter;
};

const std::string small_fft = "size=128 nodes=8 ranks-per-node=4 ";

} // namespace

TEST_CASE("a planted bottleneck is named, and its upgrade comes first") {
  const Planted all[] = {
      {"fft", small_fft + "nic.bandwidth=2Gb/s", "nic", "nic", "nic.bandwidth"},
      {"fft", small_fft + "fabric.nodes-per-leaf=2 fabric.taper=64", "fabric", "taper", "fabric.taper"},
      {"fft", small_fft + "pcie.generation=1 nic.pcie-lanes=1", "pcie", "pcie", "pcie.generation"},
      {"fft", small_fft + "fabric.hop-latency=2ms", "latency", "latency", "fabric.hop-latency"},
      {"fft", small_fft + "mpi.send-overhead=1ms", "overhead", "overhead", "mpi.send-overhead"},
      {"fft", small_fft + "cpu.clock=20MHz", "compute", "compute", "cpu.clock"},
      {"fft", small_fft + "skew=1s", "skew", "skew", "noise.skew"},
      {"alltoall", "ranks=8 bytes=4MiB cpu.memory-bandwidth=2GB/s", "memory", "memory", "cpu.memory-bandwidth"},
      {"alltoall", "ranks=8 bytes=4MiB cpu.link-bandwidth=1GB/s", "socket", "socket", "cpu.link-bandwidth"},
      {"bandwidth", "bytes=8 nic.message-rate=10kHz", "nic", "message-rate", "nic.message-rate"},
      {"allreduce", "platform=a100-sxm4 bytes=1GiB gpu.nvlink-bandwidth=2GB/s", "nvlink", "nvlink",
       "gpu.nvlink-bandwidth"},
      {"fft", "platform=a100-sxm4 size=512 gpu.memory-bandwidth=20GB/s", "", "memory", "gpu.memory-bandwidth"},
      {"fft", "platform=a100-sxm4 size=512 gpu.fp64=50GFlop/s", "compute", "compute", "gpu.fp64"}};
  for (const Planted& planted : all) {
    CAPTURE(planted.inputs);
    const Trial trial = trial_of(planted.workload, planted.inputs);
    const Explanation found = explain(with_inputs(trial, {{"assumptions", "0"}}));
    CHECK(all_of(found.notes) == "");
    CHECK((planted.bottleneck.empty() || found.result.bottleneck == planted.bottleneck));
    const Upgrade& best = found.upgrades.at(0);
    CHECK(best.name == planted.upgrade);
    CHECK(best.changes.at(0).name == planted.parameter);
    CHECK(best.speedup > 1.6);
    CHECK(best.time_s == run(with_inputs(trial, best.changes).job).time_s);
    Seconds sum = 0;
    for (const TimeShare& part : found.result.critical_path) {
      sum += part.time_s;
    }
    CHECK(sum == near(found.result.time_s, 1e-6));
    CHECK(found.perfect_network_s.value() <= found.result.time_s);
  }
}

TEST_CASE("on a perfect network only compute and packing are left") {
  for (const char* machine : {"size=128 nodes=4 ranks-per-node=4", "size=512 platform=a100-pcie ranks=4"}) {
    const Explanation found = explain(trial_of("fft", std::string(machine) + " jitter=0 skew=0 assumptions=0"));
    const Seconds local = found.result.phases.at(0).time_s + found.result.phases.at(1).time_s;
    CHECK(found.perfect_network_s.value() == near(local, 1e-3));
  }
  const Explanation tiny =
      explain(trial_of("allreduce", "platform=phoenix class=GPU-H200-HGX nodes=2 bytes=8 assumptions=0"));
  CHECK(tiny.perfect_network_s.value() < 0.7 * tiny.result.time_s);
  const Explanation bare = explain(trial_of("pingpong", "bytes=1MiB"));
  CHECK(bare.perfect_network_s.value() == 0);
  CHECK_MENTIONS(all_of(bare.answer), "nothing but communicate");
}

TEST_CASE("a NIC that matches its slot gains only together with it") {
  const Explanation found = explain(trial_of("pingpong", "platform=sdumont class=B710 bytes=64MiB"));
  CHECK(found.upgrades.at(0).speedup < 1.1);
  CHECK(found.combined_upgrades.at(0).speedup == near(2, 0.02));
  CHECK_MENTIONS(all_of(found.answer), "hold each other back");
  // Half the lanes, or the generation before, halve the rate.
  CHECK_MENTIONS(found.sensitivities.at(0).key, "pcie");
  CHECK(found.sensitivities.at(0).swing == near(1, 0.05));
}

TEST_CASE("an assumed taper is doubted even though it limits nothing as assumed") {
  const Explanation found =
      explain(trial_of("bandwidth", "platform=phoenix nodes=80 ranks-per-node=1 bytes=4MiB window=2 iterations=1"));
  const auto taper = std::ranges::find(found.sensitivities, "fabric.taper", &Sensitivity::key);
  REQUIRE(taper != found.sensitivities.end());
  CHECK(taper->swing == near(1, 0.05));
}

TEST_CASE("explain takes a trace, and a SimGrid platform") {
  const Scratch scratch;
  const auto explained = [&](const std::string& words) {
    return nlohmann::json::parse(scratch.output_of("fabricast explain --json " + words));
  };
  scratch.output_of("fabricast trace fft --size 64 --ranks 4 -o fft.trace");
  const std::string slow = " --ranks-per-node 1 --set nic.bandwidth=1Gb/s";
  const nlohmann::json replayed = explained("fft.trace" + slow);
  CHECK(replayed["upgrades"][0]["parameter"] == "nic.bandwidth");
  CHECK(replayed["time_s"] == explained("fft --size 64 --ranks 4" + slow)["time_s"]);

  scratch.output_of("fabricast platform export --nodes 2 -o two.xml" + slow);
  const nlohmann::json literal = explained("pingpong --bytes 16MiB --platform two.xml --hostfile two.hosts");
  CHECK(literal["upgrades"][0]["parameter"] == "bandwidth");
  CHECK(literal["upgrades"][0]["speedup"].get<double>() == near(2, 0.01));

  CHECK_MENTIONS(scratch.shell("fabricast explain ftt").err, "did you mean 'fft'");
  CHECK(scratch.shell("fabricast explain").status == 2);
}

} // namespace fabricast::test
