#include <algorithm>
#include <sstream>

#include <nlohmann/json.hpp>

#include "tests/support.hpp"
#include "tests/tools/scratch.hpp"
#include "workloads/workload.hpp"

namespace fabricast::test {
namespace {

using Json = nlohmann::json;

Json json_of(const std::string& arguments) {
  return Json::parse(Scratch().output_of("fabricast " + arguments + " --json"));
}

double sum_of_times(const Json& parts) {
  double sum = 0;
  for (const Json& part : parts) {
    CHECK(part.at("time_s").get<double>() >= 0);
    sum += part.at("time_s").get<double>();
  }
  return sum;
}

void check_screen(const std::string& arguments) {
  INFO(arguments);
  const Completed completed = Scratch().shell("fabricast run " + arguments);
  CHECK(completed.status == 0);
  CHECK(completed.err.empty());
  for (const char* part : {"Flop/s", "packing", "waiting", "Bottleneck", "Busiest links", "Assumed values"}) {
    CHECK_MENTIONS(completed.out, part);
  }
  CHECK(std::count(completed.out.begin(), completed.out.end(), '\n') <= 40);
  std::istringstream lines(completed.out);
  for (std::string line; std::getline(lines, line);) {
    CHECK_MESSAGE(line.size() <= 100, line);
  }
}

} // namespace

TEST_CASE("the main jobs each print one screen") {
  check_screen("fft --platform sdumont --class B710 --nodes 100 --ranks-per-node 10 --size 150");
  check_screen("hpl-ai --platform sdumont --class X1120-GPU --device gpu --nodes 16");
  check_screen("fft --platform phoenix --class GPU-H200-HGX --device gpu --nodes 8 --size 2048");
}

TEST_CASE("for every workload, the phases and the critical path each sum to the time") {
  for (const Workload& workload : workloads()) {
    INFO(workload.name);
    const Json result = json_of("run " + workload.name + " --nodes 3 --ranks-per-node 4 --skew 50us");
    const auto time = result.at("time_s").get<double>();
    CHECK(time > 0);
    CHECK(sum_of_times(result.at("phases")) == near(time, 1e-6));
    CHECK(sum_of_times(result.at("critical_path")) == near(time, 1e-6));
    CHECK(result.at("bottleneck") == result.at("critical_path").at(0).at("name"));
    CHECK(result.at("ranks") == 12);
    CHECK(result.at("nodes") == 3);
  }
}

TEST_CASE("a grid alone sizes the job, and the result states what was chosen") {
  const Json result = json_of("run fft --size 60 --grid 10x12 --exchange p2p");
  CHECK(result.at("format_version") == 1);
  CHECK(result.at("ranks") == 120);
  CHECK(result.at("nodes") == 2);
  CHECK(result.at("messages") == 2 * 120 * (9 + 11));
  CHECK(result.at("bytes") == 2 * 16 * (60 * 60 * 60 / 10 * 9 + 60 * 60 * 60 / 12 * 11));
  CHECK(result.at("library") == "openmpi");
  CHECK(result.at("options").at("layout") == "pencils");
  CHECK(2 * result.at("time_per_transform_s").get<double>() == near(result.at("time_s").get<double>()));
}

TEST_CASE("HPL-AI gives the LU rate beside the overall one") {
  const Json result = json_of("run hpl-ai --platform a100-sxm4");
  CHECK_MENTIONS(result.at("assumptions").dump(), "gpu.gemm-");
  CHECK(result.at("assumptions").dump().find("gpu.fft-") == std::string::npos);
  CHECK(result.at("lu_time_s") < result.at("time_s"));
  CHECK(result.at("lu_gflops").get<double>() * result.at("lu_time_s").get<double>() ==
        near(result.at("gflops").get<double>() * result.at("time_s").get<double>()));
}

TEST_CASE("the platform commands describe the catalog") {
  CHECK(json_of("platform list").at("platforms").size() == 5);
  const Json phoenix = json_of("platform show phoenix");
  CHECK(phoenix == json_of("platform show --platform PHOENIX"));
  CHECK(phoenix.at("classes").size() == 21);
  int nodes = 0;
  for (const Json& node_class : phoenix.at("classes")) {
    nodes += node_class.at("count").get<int>();
    CHECK(node_class.at("cores") >= node_class.at("sockets"));
  }
  CHECK(phoenix.at("nodes") == nodes);
  const Json route = json_of("platform route 0 1 --set nic.bandwidth=8Gb/s --set nic.efficiency=100%");
  CHECK(route.at("bandwidth_bytes_per_s").get<double>() == near(1e9));
  CHECK(route.at("path_class") == "NET");
}

TEST_CASE("a copy of a catalog file predicts what the catalog does") {
  const Scratch scratch;
  scratch.output_of("fabricast platform show sdumont --toml > mine.toml");
  const auto time_on = [&](const std::string& platform) {
    return Json::parse(scratch.output_of("fabricast run fft --nodes 2 --json --platform " + platform)).at("time_s");
  };
  CHECK(time_on("mine.toml") == time_on("sdumont"));
}

TEST_CASE("help, the version and the reference come as text or as JSON") {
  CHECK_MENTIONS(Scratch().output_of("fabricast"), "platform");
  CHECK_MENTIONS(Scratch().output_of("fabricast run fft --help"), "--exchange");
  CHECK(Scratch().output_of("fabricast help run fft") == Scratch().output_of("fabricast run fft --help"));
  CHECK_MENTIONS(json_of("run --help").at("help").get<std::string>(), "hpl-ai");
  CHECK(json_of("--version").at("version") == FABRICAST_VERSION);
  CHECK(json_of("reference").at("sections").size() == workloads().size() + 7);
}

} // namespace fabricast::test
