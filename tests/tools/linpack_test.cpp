#include <nlohmann/json.hpp>

#include "tests/support.hpp"
#include "tests/tools/scratch.hpp"

namespace fabricast::test {
namespace {

nlohmann::json predicted(const std::string& arguments) {
  return nlohmann::json::parse(Scratch().output_of("fabricast run " + arguments + " --json"));
}

double figure(const std::string& name, const std::string& arguments) {
  return predicted(arguments).at(name);
}

void check_shortcut(const std::string& arguments, const std::string& detail) {
  INFO(arguments);
  const nlohmann::json quick = predicted(arguments + " --detail sampled");
  const nlohmann::json full = predicted(arguments + " --detail " + detail);
  for (const char* field : {"time_s", "messages", "bytes"}) {
    CHECK(quick.at(field).get<double>() == near(full.at(field), 0.01));
  }
}

} // namespace

TEST_CASE("HPL's shortcuts together stay within 1% of the run message by message") {
  for (int bcast = 0; bcast < 6; ++bcast) {
    check_shortcut(fmt::format("hpl --n 16000 --nb 16 --ranks-per-node 4 --grid {} --bcast {} --swap {} --depth {}",
                               std::array{"4x5", "5x4"}[bcast % 2], bcast, bcast % 3, (bcast + 1) % 3),
                   "messages");
  }
  check_shortcut("hpl --n 10000 --nb 64 --ranks-per-node 8 --grid 16x4", "messages"); // latency matters here
  check_shortcut("hpl --platform sdumont --class B715 --nodes 3 --n 120000 --nb 128", "messages");
}

TEST_CASE("a sample of HPL-AI's steps stays within 1% of all of them") {
  check_shortcut("hpl-ai --n 150000 --nb 128 --grid 6x8 --ranks-per-node 8", "steps");
  check_shortcut("hpl-ai --platform a100-pcie --variant nvidia-2021 --nb 128", "steps");
}

TEST_CASE("a lone rank runs HPL at the rate of its matrix products") {
  const std::string machine = "--ranks 1 --set cpu.gemm-efficiency=50% --set cpu.gemm-half-side=0 --jitter 0";
  CHECK(figure("gflops", "hpl --n 100000 " + machine) == near(0.5 * 2.5 * 16, 0.01));
}

TEST_CASE("a lone GPU runs HPL-AI at its sustained FP16 rate, after a launch for each column of the diagonal") {
  const auto lu_time = [](const std::string& more) {
    return figure("lu_time_s",
                  "hpl-ai --platform a100-sxm4 --ranks 1 --n 80000 --nb 400 --jitter 0 --set gpu.gemm-half-side=0 "
                  "--set gpu.gemm-efficiency=1 --set gpu.fp16-tensor=10TFlop/s --set gpu.gemm-tile-bandwidth=1EB/s " +
                      more);
  };
  const double products = 2.0 / 3 * 80000 * 80000 * 80000 / 10e12;
  CHECK(lu_time("--set gpu.launch=0 --set gpu.fp16-sustained=50%") == near(2 * products, 0.01));
  CHECK(lu_time("--set gpu.launch=1ms") - lu_time("--set gpu.launch=0") == near(80, 0.02));
}

TEST_CASE("HPL's look-ahead shares the panels' time among the columns, and costs half a slice at each step") {
  // Both are N^2 NB / 2 flops: the panels in products that are NB / log2 NB thick, and the slices NB thick.
  constexpr double n = 40960;
  constexpr double nb = 256;
  constexpr double columns = 4;
  constexpr double rate = 2.5e9 * 16;
  for (const double half_side : {256, 1024}) {
    const auto time = [&](int depth) {
      return figure("time_s", fmt::format("hpl --n {} --nb {} --grid 1x{} --depth {} --jitter 0 "
                                          "--set cpu.gemm-efficiency=1 --set cpu.gemm-half-side={}",
                                          n, nb, columns, depth, half_side));
    };
    const auto time_at = [&](double side) { return n * n * nb / 2 / rate * (1 + half_side / side); };
    CHECK(time(0) - time(1) == near(time_at(nb / 8) * (1 - 1 / columns) - time_at(nb), 0.05));
  }
}

TEST_CASE("the catalog gives SDumont's three TOP500 results within 10%") {
  const std::string hpl = "hpl --platform sdumont ";
  CHECK(figure("gflops",
               hpl + "--partition het_scal --device cpu --nodes 756 --ranks-per-node 2 --threads 12 --n 2270184") ==
        near(321.2e3, 0.1));
  CHECK(figure("gflops", hpl + "--class B715 --nodes 198 --n 1160192") == near(456.8e3, 0.1));
  CHECK(figure("gflops", hpl + "--class X1120-GPU --nodes 92 --n 1257024") == near(1849e3, 0.1));
}

TEST_CASE("NVIDIA's variant gives its three published A100 runs within 15%") {
  const std::string variant = "hpl-ai --variant nvidia-2021 ";
  const std::string workstation =
      variant +
      "--platform a100-pcie --nb 288 --threads 4 --set cpu.part=xeon-6252 --set gpu.count=4 "
      "--set 'pcie.layout=(gpu0 gpu1) (gpu2 gpu3) |' ";
  const std::string dgx =
      variant +
      "--platform a100-sxm4 --nb 288 --set gpu.count=8 --set nvlink.wiring=switch --set gpu.part=a100-sxm4-80gb ";
  CHECK(figure("lu_time_s", workstation + "--n 140000 --grid 2x1") == near(27.55, 0.15));
  CHECK(figure("lu_time_s", workstation + "--n 176000 --grid 2x2") == near(30.66, 0.15));
  CHECK(figure("lu_time_s", dgx + "--n 288000 --grid 4x2") == near(23.55, 0.15));
}

TEST_CASE("four A100s with NVLink are within 25% of the forum's figure, and staging is most of the gap to PCIe") {
  const std::string variant = "hpl-ai --variant nvidia-2021 --platform ";
  const nlohmann::json nvlink = predicted(variant + "a100-sxm4");
  CHECK(nvlink.at("lu_gflops").get<double>() == near(485e3, 0.25));
  const double staged = figure("lu_time_s", variant + "a100-pcie --gpus 0-3");
  const double direct = figure("lu_time_s", variant + "a100-pcie --gpus 0-3 --staging library");
  CHECK(staged - direct > (staged - nvlink.at("lu_time_s").get<double>()) / 2);
  CHECK(figure("lu_time_s", variant + "a100-pcie --gpus 0,1,4,5") == near(staged, 0.01)); // the socket link is no limit
}

} // namespace fabricast::test
