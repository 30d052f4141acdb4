#include <fmt/format.h>

#include "tests/calibration/bench.hpp"

namespace fabricast::test {
namespace {

constexpr const char* edr_nodes = "--platform sdumont --class X1120";

Json only_finding(const Json& document) {
  const Json& health = document.at("health");
  INFO(health.dump());
  REQUIRE(health.at("findings").size() == 1);
  CHECK(health.at("healthy") == false);
  return health.at("findings").at(0);
}

void write_network_logs(Bench& bench, int outlier_period = 1000) {
  bench.write_osu_latency("latency.log", "--nodes 2 --ranks 2", outlier_period);
  bench.write_osu_bw("bw.log", "--nodes 2 --ranks 2");
}

} // namespace

TEST_CASE("a sound machine is healthy, in spite of noise and a few stray rows") {
  Bench bench(edr_nodes, 0.04);
  write_network_logs(bench, 7);
  const std::string logs = fmt::format("latency.log bw.log --nodes 2 {}", edr_nodes);
  CHECK(bench.json_of("fabricast validate " + logs).at("health").at("healthy") == true);
  CHECK_MENTIONS(bench.output_of("fabricast validate " + logs), "Health: as expected");
  CHECK(bench.output_of("fabricast calibrate -o fitted.toml " + logs).find("Check the machine") == std::string::npos);
}

TEST_CASE("both commands find a NIC in a PCIe slot of half width") {
  Bench bench(fmt::format("{} --set nic.pcie-lanes=8", edr_nodes), 0.01);
  write_network_logs(bench);
  const std::string logs = fmt::format("latency.log bw.log --nodes 2 {}", edr_nodes);

  const Json validation = bench.json_of("fabricast validate " + logs);
  const Json finding = only_finding(validation);
  CHECK(finding.at("suspects").at(0).at("setting") == "nic.pcie-lanes=8");
  CHECK_MENTIONS(finding.at("suspects").at(0).at("test"), "LnkSta");
  const Json& row = validation.at("rows").at(finding.at("rows").at(0).get<std::size_t>());
  CHECK(row.at("measured_s") > row.at("high_s"));
  CHECK_MENTIONS(bench.output_of("fabricast validate " + logs), "PCIe links run at x8, not x16");

  const Json fit = bench.json_of("fabricast calibrate -o fitted.toml " + logs);
  CHECK(value_of(fit, "X1120.nic.efficiency").at("far_below") == true);
  CHECK(only_finding(fit).at("suspects").at(0).at("setting") == "nic.pcie-lanes=8");
  CHECK_MENTIONS(read_file(bench.folder() / "fitted.toml"), "CHECK THE MACHINE");
  CHECK_MENTIONS(bench.output_of("fabricast calibrate -o fitted.toml " + logs), "far below its data sheet");
}

TEST_CASE("both commands find GPUs in slots of half width") {
  Bench bench("--platform a100-pcie --set gpu.pcie-lanes=8");
  bench.write_p2p_test("p2p.log", 4);
  const Json finding = only_finding(bench.json_of("fabricast validate p2p.log --platform a100-pcie"));
  CHECK(finding.at("cause") == "pcie");
  CHECK(finding.at("suspects").at(0).at("setting") == "gpu.pcie-lanes=8");
  const Json efficiency =
      value_of(bench.json_of("fabricast calibrate p2p.log --platform a100-pcie -o f.toml"), "pcie.efficiency");
  CHECK(efficiency.at("far_below") == true);
  CHECK(efficiency.at("number") == near(efficiency.at("start_number").get<double>() / 2, 0.05));
}

TEST_CASE("one GPU of four in such a slot is named") {
  Bench bench("--platform a100-pcie --set fault.slow-links=a100-pcie-0.gpu2.pcie-up:50%");
  bench.write_p2p_test("p2p.log", 4);
  for (const std::string command : {"validate", "calibrate -o f.toml"}) {
    const Json finding = only_finding(bench.json_of("fabricast " + command + " p2p.log --platform a100-pcie"));
    CHECK(finding.at("rows").size() == 6); // to and from each other GPU
    CHECK_MENTIONS(finding.at("suspects").at(0).at("fault"), "gpu2.pcie");
    CHECK_MENTIONS(finding.at("suspects").at(0).at("test"), "pcie.link.width.current");
  }
}

TEST_CASE("NICs that are slow only to read GPU memory are told from slow ports") {
  const std::string where = "--nodes 2 --ranks 2 --library openmpi --device ";
  const std::string platform = "--platform phoenix --class GPU-H200-HGX";
  Bench bench(platform + " --set nic.gpudirect-efficiency=50%", 0.01);
  bench.write_osu_bw("host.log", where + "cpu");
  bench.write_osu_bw("gpu.log", where + "gpu");
  bench.output_of("sed -i 's/OSU MPI/OSU MPI-CUDA/' gpu.log");
  const Json finding = only_finding(bench.json_of("fabricast validate host.log gpu.log --nodes 2 " + platform));
  CHECK_MENTIONS(finding.at("suspects").dump(), "nic.gpudirect-efficiency=50%");
  CHECK(finding.at("suspects").dump().find("ports") == std::string::npos);
}

TEST_CASE("a GPU's copies through the host raise an alarm only if all of them are slow") {
  const auto health_with = [](double from_last) {
    const Bench bench("");
    bench.write("p2p.log",
                fmt::format("Unidirectional P2P=Disabled Bandwidth Matrix (GB/s)\nD\\D 0 1 2\n0 1290.00 15.00 22.00\n"
                            "1 15.00 1290.00 22.00\n2 {0:.2f} {0:.2f} 1290.00\n",
                            from_last));
    return bench.json_of("fabricast validate p2p.log --platform a100-pcie").at("health").at("healthy");
  };
  CHECK(health_with(22) == true);
  CHECK(health_with(11) == false);
}

TEST_CASE("a run a little above its 90% range raises no alarm") {
  const Bench bench("");
  const auto validation_at = [&](double time_s) {
    bench.write("runs.csv", fmt::format("workload,bytes,nodes,ranks,time_s\nalltoall,1MiB,4,8,{}\n", time_s));
    return bench.json_of("fabricast validate runs.csv");
  };
  const double high_s = validation_at(1).at("rows").at(0).at("high_s");
  CHECK(validation_at(1.1 * high_s).at("health").at("healthy") == true);
  CHECK(validation_at(1.4 * high_s).at("health").at("healthy") == false);
}

TEST_CASE("a latency that no link explains points at the transport") {
  Bench bench("--set nic.latency=10us");
  bench.write_osu_latency("latency.log", "--nodes 2 --ranks 2");
  const Json finding = bench.json_of("fabricast validate latency.log --nodes 2").at("health").at("findings").at(0);
  CHECK(finding.at("cause") == "latency");
  CHECK_MENTIONS(finding.at("suspects").at(0).at("fault"), "TCP");
}

} // namespace fabricast::test
