#include <cmath>

#include <fmt/format.h>

#include "platforms/description/writer.hpp"
#include "tests/calibration/bench.hpp"

namespace fabricast::test {
namespace {

constexpr const char* record = R"(extends = "generic"
[calibration]
version = 1
classes = ["node"]
causes = ["compute", "packing", "overhead", "latency", "memory", "nic"]
runs = [{ workload = "fft", device = "cpu", count = 998, most-nodes = 4, scatter = "10%" }]
)";

double half_width(const Json& result) {
  return std::log(result.at("interval").at("high_s").get<double>() / result.at("time_s").get<double>());
}

} // namespace

TEST_CASE("every built-in machine is written so that it reads back the same") {
  const Bench bench("");
  for (const std::string& name : catalog_names()) {
    bench.write("copy.toml", description_text(read_description(name), {}));
    CHECK(bench.json_of("fabricast platform show copy.toml") == bench.json_of("fabricast platform show " + name));
  }
}

TEST_CASE("a fitted file needs none of the files that its platform was read from") {
  Bench bench("--platform machine.toml --set nic.efficiency=80%");
  bench.write("parts.toml", "extends = \"generic\"\n[nics.own]\nbandwidth = \"50 Gb/s\"\n[cpus.generic]\ncores = 6\n");
  bench.write("machine.toml",
              "extends = \"parts.toml\"\n[classes.\"my \\\"nodes\\\"\"]\nlike = \"node\"\n"
              "[nic]\npart = \"own\"\n[mpi]\ncall-overhead = \"3 us\"\n");
  bench.write_osu_bw("b\"w.log", "--nodes 2 --ranks 2");
  bench.output_of("mkdir away && fabricast calibrate b*.log --nodes 2 --platform machine.toml -o away/fitted.toml");
  const std::string job = "alltoall --nodes 2 --bytes 1MiB";
  const double truth = bench.time_of(job);
  bench.output_of("rm machine.toml parts.toml");
  const Json result = bench.json_of("fabricast run " + job + " --platform away/fitted.toml");
  CHECK(result.at("ranks") == 24);
  CHECK(result.at("time_s") == near(truth, 0.08));
  CHECK(bench.json_of("fabricast platform show away/fitted.toml").at("classes").at(1).at("name") == "my \"nodes\"");
}

TEST_CASE("an interval has the scatter of the fit, and widens for what the fit never saw") {
  const Bench bench("");
  bench.write("fitted.toml", record);
  const std::string fft = "fft --size 128 --ranks-per-node 4 --platform fitted.toml --nodes ";
  const Json seen = bench.json_of("fabricast run " + fft + "4");
  CHECK(half_width(seen) == near(1.645 * 0.1, 0.02));
  CHECK(half_width(bench.json_of("fabricast run " + fft + "64")) > 1.05 * half_width(seen));
  CHECK(half_width(bench.json_of("fabricast run alltoall --nodes 4 --ranks 16 --platform fitted.toml")) >
        2 * half_width(seen));
  CHECK(bench.json_of("fabricast run fft --ranks 4").at("interval").is_null());

  bench.output_of("fabricast trace " + fft + "4 -o fft.trace");
  const std::string replay = "fabricast replay fft.trace --nodes 4 --platform fitted.toml";
  CHECK(half_width(bench.json_of(replay)) == near(half_width(seen), 0.01));
  for (const std::string& command : {replay, "fabricast run " + fft + "4",
                                     std::string("fabricast run pingpong --bytes 8,64 --platform fitted.toml")}) {
    CHECK_MENTIONS(bench.output_of(command), "90% interval");
  }
}

TEST_CASE("a damaged or newer record of a fit is refused with its line") {
  const Bench bench("");
  for (const auto& [good, bad, reason] : std::vector<std::array<std::string, 3>>{
           {"version = 1", "version = 2", "fitted.toml:3: this program reads [calibration] of version 1"},
           {"\"nic\"", "\"nick\"", "fitted.toml:5: unknown cause"},
           {"count = 998", "count = 0", "fitted.toml:6: count"},
           {"scatter", "scater", "lacks its 'scatter'"}}) {
    std::string text = record;
    bench.write("fitted.toml", text.replace(text.find(good), good.size(), bad));
    const Completed completed = bench.shell("fabricast run pingpong --platform fitted.toml");
    CHECK(completed.status == 2);
    CHECK_MENTIONS(completed.err, reason);
  }
}

} // namespace fabricast::test
