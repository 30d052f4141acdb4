#include <algorithm>
#include <random>

#include "tests/support.hpp"
#include "tests/tools/scratch.hpp"
#include "tools/format/json.hpp"
#include "tools/run.hpp"

namespace fabricast::test {
namespace {

Job with(Job job, const std::string& option, const std::string& value) {
  job.options.values[option] = value;
  return job;
}

Job with_setting(Job job, const std::string& setting) {
  job.settings.push_back(setting);
  return job;
}

/// Hosts of 1 GFlop/s, each with a cable of 1 us to one switch.
std::string write_star(const Scratch& scratch, int hosts, int gigabytes_per_second) {
  scratch.write("star.xml", fmt::format(R"(<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
<cluster id="star" prefix="n" suffix="" radical="0-{}" speed="1Gf" bw="{}GBps" lat="1us"/>
</platform>
)",
                                        hosts - 1, gigabytes_per_second));
  return scratch.folder() / "star.xml";
}

} // namespace

TEST_CASE("one process runs a hundred platforms, and each gives what it gives alone") {
  const Scratch scratch;
  const Job probe{"fft", {{{"size", "48"}, {"nodes", "3"}, {"ranks", "12"}, {"jitter", "20%"}}}, {"nic.count=2"}};
  const std::string alone =
      scratch.output_of("fabricast run fft --size 48 --nodes 3 --ranks 12 --jitter 20% --set nic.count=2 --json");
  for (int rate = 1; rate <= 50; ++rate) {
    const Job on_xml{"pingpong", {{{"bytes", "1MB"}, {"platform", write_star(scratch, 2, rate)}}}};
    CHECK(run(on_xml).time_s == near(2e-6 + 1e6 / (rate * 1e9), 1e-6));
    const Job on_catalog{
        "pingpong", {{{"bytes", "1GB"}}}, {fmt::format("nic.bandwidth={}Gb/s", rate), "nic.efficiency=1"}};
    CHECK(run(on_catalog).time_s == near(8.0 / rate, 1e-3));
    if (rate % 10 == 0) {
      CHECK(as_json(run(job_from_json(as_json(probe)))) == alone);
    }
  }
}

TEST_CASE("--seeds gives the mean and range of the runs that each seed gives alone") {
  const Job job{"fft", {{{"nodes", "40"}, {"ranks", "40"}, {"size", "64"}, {"placement", "random"}, {"seed", "5"}}}};
  const std::array times = {run(job).time_s, run(with(job, "seed", "6")).time_s, run(with(job, "seed", "7")).time_s};
  const Result result = run(with(job, "seeds", "3"));
  CHECK(result.time_s == times[0]);
  CHECK(result.over_seeds.mean_s == near((times[0] + times[1] + times[2]) / 3));
  CHECK(result.over_seeds.least_s == std::ranges::min(times));
  CHECK(result.over_seeds.most_s == std::ranges::max(times));
  CHECK(result.over_seeds.least_s < result.over_seeds.most_s);
}

TEST_CASE("jobs of a thousand ranks, at the loosest default tolerance, are within 1% of a near-exact solve") {
  const Job b710{"fft", {{{"platform", "sdumont"}, {"nodes", "100"}, {"ranks", "1000"}, {"jitter", "20%"}}}};
  Job allreduce = with(with(b710, "bytes", "4MiB"), "iterations", "2");
  allreduce.workload = "allreduce";
  const Job fft = with(with(b710, "size", "150"), "exchange", "p2p");
  for (const Job& job : {fft, with(fft, "size", "600"), with(fft, "exchange", "pipelined"), allreduce}) {
    INFO(as_json(job));
    CHECK(run(job).time_s == near(run(with(job, "tolerance", "0.01%")).time_s, 0.01));
  }
}

TEST_CASE("behind a narrow PCIe slot, a faster port does not make small messages slower") {
  Job job{"bandwidth", {{{"nodes", "2"}, {"bytes", "8"}}}, {"nic.pcie-lanes=2", "nic.message-rate=1M/s"}};
  const Seconds before = run(job).time_s;
  job.settings.emplace_back("nic.bandwidth=400Gb/s");
  CHECK(run(job).time_s == near(before, 0.02));
}

TEST_CASE("the default solver is within 1% of SimGrid's on catalog machines") {
  const std::vector<Job> jobs = {
      {"fft", {{{"platform", "sdumont"}, {"nodes", "20"}, {"ranks", "60"}, {"size", "150"}, {"exchange", "p2p"}}}},
      {"fft", {{{"platform", "phoenix"}, {"class", "GPU-H200-HGX"}, {"nodes", "2"}, {"size", "1024"}}}},
      {"hpl-ai", {{{"platform", "sdumont"}, {"class", "X1120-GPU"}, {"nodes", "3"}, {"n", "60000"}, {"nb", "2048"}}}},
      {"allreduce", {{{"platform", "a100-pcie"}, {"bytes", "8MiB"}}}}};
  for (const Job& job : jobs) {
    INFO(as_json(job));
    CHECK(run(job).time_s == near(run(with(job, "solver", "simgrid")).time_s, 0.01));
  }
}

TEST_CASE("a 4:1 taper costs a large all-to-all what its uplinks can carry") {
  const Job flat{"alltoall",
                 {{{"nodes", "32"}, {"ranks", "32"}, {"bytes", "10MB"}, {"algorithm", "linear"}, {"iterations", "1"}}},
                 {"nic.efficiency=1", "fabric.nodes-per-leaf=8", "fabric.routing=adaptive"}};
  const Seconds one_block = 10e6 / 12.5e9;
  const Result tapered = run(with_setting(flat, "fabric.taper=4"));
  CHECK(run(flat).time_s == near(31 * one_block, 0.01));
  CHECK(tapered.time_s == near(8 * 24 * one_block / 2, 0.01)); // eight nodes to 24 others, over two cables
  CHECK(tapered.bottleneck == "fabric");
  CHECK(tapered.links.at(0).utilisation == near(1, 0.01));
}

TEST_CASE("two GPUs behind one uplink get half each") {
  // GPUs 0 and 1 share a PCIe switch. In the second exchange of this FFT, each sends one block across the sockets.
  const Job job{
      "fft",
      {{{"ranks", "4"}, {"nodes", "1"}, {"size", "1024"}, {"grid", "2x2"}, {"direction", "forward"}, {"jitter", "0"}}},
      {"gpu.part=A100-PCIe-40GB", "gpu.count=4", "cpu.link-bandwidth=1TB/s", "nccl.peer-limit=SYS", "pcie.generation=3",
       "pcie.root-efficiency=1", "pcie.socket-efficiency=1"}};
  const auto pcie_time = [&](const std::string& layout) {
    const Result result = run(with_setting(job, "pcie.layout=" + layout));
    REQUIRE(result.bottleneck == "pcie");
    return result.critical_path.front().time_s;
  };
  // With an uplink each, the two exchanges take one unit each. With a shared one, the second takes two.
  CHECK(pcie_time("(gpu0 gpu1) | (gpu2 gpu3)") == near(1.5 * pcie_time("gpu0 gpu1 | gpu2 gpu3"), 0.01));
}

TEST_CASE("a microbenchmark's time is that of one operation, whatever the iterations and the start skew") {
  for (const char* workload : {"pingpong", "allreduce", "bcast", "reduce", "barrier"}) {
    INFO(std::string(workload));
    const Job job{workload, {{{"nodes", "8"}, {"ranks", "8"}, {"jitter", "0"}, {"skew", "0"}, {"iterations", "10"}}}};
    const Result ten = run(job);
    const Result forty = run(with(with(job, "iterations", "40"), "skew", "1ms"));
    CHECK(forty.time_s == near(ten.time_s, 0.05));
    CHECK(forty.messages == 4 * ten.messages);
  }
}

TEST_CASE("look-ahead hides the broadcasts behind the update") {
  const Job job{"hpl-ai",
                {{{"grid", "2x2"}, {"n", "200000"}, {"nb", "512"}, {"ranks-per-node", "1"}, {"threads", "64"}}}};
  const auto lu_time = [&](const char* depth, const char* rate) {
    return run(with_setting(with(job, "depth", depth), std::string("nic.bandwidth=") + rate)).figures.at("lu_time_s");
  };
  const Seconds exposed = lu_time("0", "4Gb/s") - lu_time("0", "100Gb/s");
  CHECK(exposed > 200000.0 * 200000 / 2 / 0.5e9); // at least the L panels of one row
  CHECK(lu_time("1", "4Gb/s") - lu_time("1", "100Gb/s") < exposed / 4);
}

TEST_CASE("odd FFTs and factorisations run to their end, on CPUs and GPUs") {
  std::mt19937 random(4);
  const auto up_to = [&](unsigned most) { return std::to_string(1 + random() % most); };
  for (int trial = 0; trial < 48; ++trial) {
    Job job{trial % 2 == 0 ? "fft" : "hpl-ai"};
    const int variant = trial / 2;
    if (job.workload == "fft") {
      job.options.values = {{"size", up_to(90) + "x" + up_to(9) + "x" + up_to(90)},
                            {"layout", std::array{"pencils", "slabs", "bricks"}[variant % 3]},
                            {"exchange", std::array{"alltoallv", "alltoall", "p2p", "pipelined"}[variant % 4]}};
    } else {
      job.options.values = {{"n", up_to(3000)},
                            {"nb", std::to_string(100 + random() % 300)},
                            {"chunk", "16KiB"},
                            {"bcast", std::array{"0", "1", "2", "3", "4", "5", "library"}[variant % 7]},
                            {"depth", std::to_string(variant % 3)}};
    }
    job.options.values.insert(
        {{"ranks", up_to(30)}, {"platform", "sdumont"}, {"class", variant < 12 ? "B710" : "X1120-GPU"}});
    INFO(as_json(job));
    CHECK(run(job).time_s > 0);
  }
}

} // namespace fabricast::test
