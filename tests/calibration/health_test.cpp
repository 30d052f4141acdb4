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

TEST_CASE("a latency that no link explains points at the transport") {
  Bench bench("--set nic.latency=10us");
  bench.write_osu_latency("latency.log", "--nodes 2 --ranks 2");
  const Json finding = bench.json_of("fabricast validate latency.log --nodes 2").at("health").at("findings").at(0);
  CHECK(finding.at("cause") == "latency");
  CHECK_MENTIONS(finding.at("suspects").at(0).at("fault"), "TCP");
}

} // namespace fabricast::test
