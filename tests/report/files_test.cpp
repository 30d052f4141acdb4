#include <nlohmann/json.hpp>

#include "tests/support.hpp"
#include "tests/tools/scratch.hpp"
#include "tools/report/run_report.hpp"

namespace fabricast::test {
namespace {

using nlohmann::json;

json detail_of(const std::string& page) {
  const std::size_t start = page.find('>', page.find(R"(id="detail")")) + 1;
  return json::parse(page.substr(start, page.find("</script>", start) - start));
}

} // namespace

TEST_CASE("a file that cannot be written is refused before the run") {
  const Scratch scratch;
  scratch.output_of("mkdir folder.html && touch plain");
  // This job would be refused too, but only once it is placed.
  const std::string run = "fabricast run fft --platform sdumont --nodes 100000 ";
  for (const auto& [option, complaint] : std::map<std::string, std::string>{
           {"--report missing/a.html", "--report: cannot write 'missing/a.html': No such file"},
           {"--report plain/a.html", "Not a directory"},
           {"--report folder.html", "not a plain file"},
           {"--report machine.toml", "name a file that ends in .html"},
           {"--report ''", "name a file that ends in .html"},
           {"--report a.html --timeline missing/a.json", "--timeline: cannot write"}}) {
    const Completed refused = scratch.shell(run + option);
    CHECK(refused.status == 2);
    CHECK_MESSAGE(refused.err.find(complaint) != std::string::npos, refused.err);
  }
  CHECK(scratch.shell("fabricast run pingpong --bytes 1:8 --timeline a.json").status == 2);
  CHECK(scratch.output_of("ls -A") == "folder.html\nplain\n");
}

TEST_CASE("the library writes a report of the job's own seed, with a command that gives the same result") {
  const Scratch scratch;
  const Job job{"fft", {{{"size", "64"}, {"nodes", "4"}, {"seeds", "3"}}}, {"nic.bandwidth=50 Gb/s"}};
  const Result result = run_and_report(job, {scratch.folder() / "a.html"});
  const std::string page = read_file(scratch.folder() / "a.html");
  const std::string command = "fabricast run fft --nodes 4 --seeds 3 --size 64 --set 'nic.bandwidth=50 Gb/s'";
  CHECK(page.find(command) != std::string::npos);
  CHECK(json::parse(scratch.output_of(command + " --json"))["time_s"] == result.time_s);
  CHECK(page.find("Mike Bostock") != std::string::npos);

  const json detail = detail_of(page);
  CHECK(detail["time_s"] == result.time_s);
  Bytes bytes = 0;
  for (const Bytes cell : detail["traffic"]["bytes"]) {
    bytes += cell;
  }
  CHECK(bytes == result.bytes);
}

TEST_CASE("the slices for Perfetto nest, and add up to the result") {
  const Scratch scratch;
  const json result = json::parse(
      scratch.output_of("fabricast run fft --size 128 --nodes 3 --ranks-per-node 4 --timeline t.json --json"));
  const json trace = json::parse(read_file(scratch.folder() / "t.json"));
  std::map<std::string, double> of_ranks_us;
  std::map<int, std::vector<std::int64_t>> open_until_ns; // by thread
  double path_us = 0;
  int arrows = 0;
  bool nests = true;
  for (const json& event : trace["traceEvents"]) {
    arrows += event["ph"] == "f" ? 1 : 0;
    if (event["ph"] == "X") {
      (event["pid"] == 1 ? path_us : of_ranks_us[event["name"]]) += event["dur"].get<double>();
      const std::int64_t start = std::llround(event["ts"].get<double>() * 1e3);
      const std::int64_t end = start + std::llround(event["dur"].get<double>() * 1e3);
      std::vector<std::int64_t>& open = open_until_ns[event["tid"]];
      std::erase_if(open, [&](std::int64_t until) { return until <= start; });
      nests = nests && (open.empty() || end <= open.back());
      open.push_back(end);
    }
  }
  CHECK(nests);
  CHECK(arrows > 0);
  CHECK(open_until_ns.size() == 12 + 1);
  CHECK(of_ranks_us.contains("alltoallv"));
  CHECK(path_us * 1e-6 == near(result["time_s"], 1e-5));
  for (const json& phase : result["phases"]) {
    CHECK(of_ranks_us[phase["name"]] * 1e-6 / 12 == near(phase["time_s"], 1e-3));
  }
}

} // namespace fabricast::test
