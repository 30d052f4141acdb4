#include <fmt/format.h>

#include "tests/calibration/bench.hpp"

namespace fabricast::test {
namespace {

constexpr const char* two_nodes = "--nodes 2 --ranks 2";
constexpr const char* logs = "latency.log:nodes=2 bw.log:nodes=2 local.log:nodes=1";

void write_logs(Bench& bench, int outlier_period = 1000) {
  bench.write_osu_latency("latency.log", two_nodes, outlier_period);
  bench.write_osu_bw("bw.log", two_nodes);
  bench.write_osu_latency("local.log", "--nodes 1 --ranks 2", outlier_period);
}

/// Within `tolerance`, and within three of the standard deviations that the fit itself reports.
void check_recovered(const Json& fit, const std::string& key, double truth, double tolerance) {
  const Json value = value_of(fit, key);
  INFO(value.dump());
  CHECK(value.at("status") == "fitted");
  CHECK(value.at("number") == near(truth, tolerance));
  CHECK(value.at("number") == near(truth, 3 * value.at("uncertainty").get<double>()));
}

} // namespace

TEST_CASE("known values are recovered from noisy logs with outliers") {
  Bench bench(
      "--set nic.latency=600ns --set nic.efficiency=88% --set mpi.send-overhead=0.4us "
      "--set cpu.copy-rate=6GB/s --set mpi.eager-limit=64KiB");
  write_logs(bench, 11);
  const Json fit = bench.json_of(fmt::format("fabricast calibrate {} -o fitted.toml", logs));
  check_recovered(fit, "nic.efficiency", 0.88, 0.03);
  check_recovered(fit, "nic.latency", 600e-9, 0.15);
  check_recovered(fit, "mpi.send-overhead", 0.4e-6, 0.06);
  check_recovered(fit, "cpu.copy-rate", 6e9, 0.05);
  CHECK(value_of(fit, "mpi.eager-limit").at("value") == "64 KiB");
  CHECK(fit.at("summary").at("median_error") < 0.03);
  CHECK(fit.at("before").at("summary").at("median_error") > 0.2);

  // These logs compute nothing, and see only the sum of the latencies along one path.
  for (const char* key : {"cpu.gemm-efficiency", "fabric.hop-latency", "pcie.latency"}) {
    const Json value = value_of(fit, key);
    CHECK_MESSAGE(value.at("status") == "undetermined", value.dump());
    CHECK(value.at("number") == value.at("start_number"));
    CHECK(read_file(bench.folder() / "fitted.toml").find(key) == std::string::npos);
  }
  CHECK_MENTIONS(read_file(bench.folder() / "fitted.toml"), "%\", measured = \"fitted to bw.log");

  const std::string unseen = "alltoall --nodes 8 --ranks-per-node 4 --bytes 32KiB";
  CHECK(bench.json_of("fabricast run " + unseen + " --platform fitted.toml").at("time_s") ==
        near(bench.time_of(unseen), 0.1));
}

TEST_CASE("a run table settles what the logs leave open, and its intervals hold unseen runs") {
  Bench bench("--set nic.efficiency=85% --set cpu.gemm-efficiency=60%", 0.03);
  write_logs(bench);
  const auto table = [&](int first_n, int rows) {
    std::string text = "workload,n,nb,grid,ranks-per-node,time_s\n";
    for (int n = first_n; n < first_n + 1000 * rows; n += 1000) {
      text += fmt::format("hpl,{},256,2x2,2,{}\n", n,
                          bench.time_of(fmt::format("hpl --n {} --nb 256 --grid 2x2 --ranks-per-node 2", n)));
    }
    return text;
  };
  bench.write("fit.csv", table(8000, 12));
  bench.write("check.csv", table(6500, 20));
  const Json fit = bench.json_of(fmt::format("fabricast calibrate {} fit.csv -o fitted.toml", logs));
  check_recovered(fit, "cpu.gemm-efficiency", 0.6, 0.05);
  check_recovered(fit, "nic.efficiency", 0.85, 0.04);
  CHECK(value_of(fit, "cpu.gemm-efficiency").at("sources") == Json::array({"fit.csv"}));

  const Json check = bench.json_of("fabricast validate check.csv --platform fitted.toml");
  CHECK(check.at("summary").at("median_error") < 0.04);
  CHECK(check.at("summary").at("coverage") >= 0.8);
  const Json& row = check.at("rows").at(0);
  CHECK(row.at("high_s").get<double>() / row.at("low_s").get<double>() < 1.25); // and not by being vague
}

TEST_CASE("a link that the data sheets never make the bottleneck is still found") {
  Bench bench("--set cpu.link-bandwidth=5GB/s");
  bench.write_osu_bw("across.log", "--nodes 1 --ranks 2");
  bench.write("one-socket.hosts", "node-0.cpu0:2\n");
  bench.write_osu_bw("within.log", "--hostfile one-socket.hosts");
  const Json fit =
      bench.json_of("fabricast calibrate across.log:nodes=1 within.log:hostfile=one-socket.hosts -o f.toml");
  check_recovered(fit, "cpu.link-bandwidth", 5e9, 0.05);
}

TEST_CASE("values stay within their bounds, and held ones stay put") {
  Bench bench("--set nic.bandwidth=125Gb/s --set nic.latency=500ns");
  write_logs(bench);
  const std::string command = fmt::format("fabricast calibrate {} -o fitted.toml ", logs);
  const Json too_fast = value_of(bench.json_of(command), "nic.efficiency");
  CHECK(too_fast.at("number") == 1);
  CHECK(too_fast.at("note") == "at its physical bound");

  const Json held = bench.json_of(command + "--hold nic.efficiency --set nic.latency=200ns");
  CHECK(value_of(held, "nic.efficiency").at("status") == "held");
  CHECK(value_of(held, "nic.latency").at("value") == "200 ns");
  CHECK_MENTIONS(read_file(bench.folder() / "fitted.toml"), "nic.latency = \"200ns\"");

  const Json only = bench.json_of(command + "--fit fabric.hop-latency");
  for (const Json& value : only.at("values")) {
    CHECK((value.at("status") == "fitted") == (value.at("key") == "fabric.hop-latency"));
  }
}

TEST_CASE("a slow kernel is found although the data sheets make it bound by memory") {
  Bench bench("--set cpu.fft-efficiency=2%");
  std::string table = "workload,size,bytes,nodes,time_s\n";
  table += fmt::format("memcpy,,128MiB,1,{}\n", bench.time_of("memcpy --bytes 128MiB --nodes 1"));
  for (const int size : {128, 160, 200, 256}) {
    table +=
        fmt::format("local-fft,{},,1,{}\n", size, bench.time_of(fmt::format("local-fft --size {} --nodes 1", size)));
  }
  bench.write("runs.csv", table);
  const Json fitted = value_of(bench.json_of("fabricast calibrate runs.csv -o fitted.toml"), "cpu.fft-efficiency");
  CHECK(fitted["number"].get<double>() == doctest::Approx(0.02).scale(0).epsilon(0.1));
}

TEST_CASE("the fitted file is the same on any number of cores") {
  Bench bench("--set nic.latency=400ns --set cpu.fft-efficiency=12%");
  write_logs(bench);
  std::string table = "workload,size,ranks,ranks-per-node,time_s\n";
  for (const int size : {64, 96, 128}) {
    table += fmt::format("fft,{},64,16,{}\n", size,
                         bench.time_of(fmt::format("fft --size {} --ranks 64 --ranks-per-node 16", size)));
  }
  bench.write("runs.csv", table);
  bench.output_of(fmt::format("fabricast calibrate {} runs.csv -o all.toml", logs));
  const std::string first_core = "$(sed -n 's/^Cpus_allowed_list:\\s*\\([0-9]*\\).*/\\1/p' /proc/self/status)";
  bench.output_of(fmt::format("taskset -c {} fabricast calibrate {} runs.csv -o one.toml", first_core, logs));
  CHECK(read_file(bench.folder() / "all.toml") == read_file(bench.folder() / "one.toml"));
}

TEST_CASE("calibrate refuses what it cannot use, and leaves the old file") {
  const Bench bench("");
  bench.write("runs.csv", "workload,bytes,time_s\npingpong,8,1.5e-6\n");
  bench.write("vast.csv", "workload,size,ranks,time_s\nfft,20000,2,1\n");
  bench.write("other.csv", "workload,platform,time_s\npingpong,phoenix,1e-5\n");
  bench.write("base.toml", "extends = \"generic\"\n");
  bench.write("top.toml", "extends = \"base.toml\"\n");
  bench.write("old.toml", "# kept");
  for (const auto& [arguments, reason] : std::vector<std::pair<std::string, std::string>>{
           {"runs.csv -o fitted.txt", "ends in .toml"},
           {"runs.csv -o nowhere/f.toml", "no folder"},
           {"runs.csv --platform top.toml -o base.toml", "also a file to read"},
           {"runs.csv --platform p.xml -o old.toml", "taken literally"},
           {"runs.csv --fit nic.count -o old.toml", "cannot be fitted"},
           {"runs.csv --hold nic.latncy -o old.toml", "did you mean 'nic.latency'"},
           {"vast.csv -o old.toml", "vast.csv:2"},
           {"other.csv -o old.toml", "give it as --platform"}}) {
    const Completed completed = bench.shell("fabricast calibrate " + arguments);
    CHECK(completed.status == 2);
    CHECK_MENTIONS(completed.err, reason);
  }
  CHECK(read_file(bench.folder() / "old.toml") == "# kept");
}

} // namespace fabricast::test
