#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "tests/support.hpp"
#include "tests/tools/scratch.hpp"
#include "tools/format/render.hpp"
#include "tools/hpl_input.hpp"
#include "tools/run.hpp"

namespace fabricast::test {
namespace {

const std::vector<std::string> good_lines = {"A title",
                                             "",
                                             "out.txt",
                                             "6\u00a0device",
                                             "2 sizes",
                                             "900 1200 77777 one too many",
                                             "1",
                                             "64 NBs",
                                             "1 by columns",
                                             "2 grids",
                                             "2 1",
                                             "3 2",
                                             "16.0 threshold",
                                             "2",
                                             "0 2 PFACTs",
                                             "1",
                                             "4 NBMINs",
                                             "1",
                                             "3 NDIVs",
                                             "1",
                                             "1 RFACTs",
                                             "1",
                                             "5 BCASTs",
                                             "1",
                                             "2 DEPTHs",
                                             "2 SWAP",
                                             "96",
                                             "0",
                                             "0",
                                             "1",
                                             "8 alignment"};

std::string write_input(const Scratch& scratch, const std::vector<std::string>& lines, const char* end = "\n") {
  scratch.write("HPL.dat", fmt::format("{}", fmt::join(lines, end)));
  return scratch.folder() / "HPL.dat";
}

std::vector<Case> cases_in(const std::string& path) {
  return read_hpl_input(path, find_workload("hpl").parameters);
}

std::string sizes_in(const std::string& bytes) {
  std::string sizes;
  for (const Result& result : run_series({"pingpong", {{{"bytes", bytes}}}}).results) {
    sizes += result.options.at("bytes") + " ";
  }
  return sizes;
}

} // namespace

TEST_CASE("an HPL.dat gives every combination, in HPL's order and with its codes") {
  const Scratch scratch;
  std::string runs;
  for (const auto& [options, code] : cases_in(write_input(scratch, good_lines, "\r\n"))) {
    runs += fmt::format("{} {} {}, ", code, options.values.at("n"), options.values.at("grid"));
  }
  CHECK(runs ==
        "WC25C3L4 900 2x3, WC25C3R4 900 2x3, WC25C3L4 1200 2x3, WC25C3R4 1200 2x3, "
        "WC25C3L4 900 1x2, WC25C3R4 900 1x2, WC25C3L4 1200 1x2, WC25C3R4 1200 1x2, ");
}

TEST_CASE("each of its runs is the run with those options, on the job's first ranks") {
  const Scratch scratch;
  for (const char* workload : {"hpl", "hpl-ai"}) {
    const Series series = run_series({workload, {{{"input", write_input(scratch, good_lines)}, {"nodes", "3"}}}});
    const Result alone = run({workload,
                              {{{"n", "1200"},
                                {"nb", "64"},
                                {"grid", "1x2"},
                                {"order", "column"},
                                {"bcast", "5"},
                                {"depth", "2"},
                                {"swap-threshold", "96"},
                                {"ranks-per-node", "2"}}}});
    CHECK(series.results.front().nodes == 3);
    CHECK(as_json(series.results.back()) == as_json(alone));
    CHECK_MENTIONS(as_text(series), "T/V                N    NB     P     Q               Time                 Gflops");
    CHECK_MENTIONS(as_text(series), fmt::format("\nWC25C3R4        1200    64     1     2{:19.2f}{:23.4e}",
                                                alone.time_s, alone.figures.at("gflops")));
  }
  CHECK_MENTIONS(scratch.output_of("fabricast run hpl --input HPL.dat --json"), R"("code": "WC25C3L4")");
  CHECK_MENTIONS(scratch.shell("fabricast run hpl --input HPL.dat --ranks 4").err, "2x3 needs 6 ranks");
  CHECK_MENTIONS(scratch.shell("fabricast run hpl --input HPL.dat --nb 8").err, "--nb is also set by HPL.dat");
}

TEST_CASE("sweep and explain take the runs of an HPL.dat as run makes them") {
  const Scratch scratch;
  write_input(scratch, good_lines);
  const auto answer_to = [&](const std::string& command) {
    return nlohmann::json::parse(scratch.output_of("fabricast " + command + " hpl --input HPL.dat --nodes 2 --json"));
  };
  const nlohmann::json results = answer_to("run").at("results");
  std::set<double> times;
  double best_rate = 0;
  for (const auto& result : results) {
    times.insert(result.at("time_s").get<double>());
    best_rate = std::max(best_rate, result.at("gflops").get<double>());
  }
  const nlohmann::json rows = answer_to("sweep --vary seed=1").at("rows");
  CHECK(rows.size() == 4); // the panels' factorisations make no difference
  for (const auto& row : rows) {
    CHECK(times.erase(row.at("time_s").get<double>()) == 1);
  }
  CHECK(answer_to("search --repeat none").at("rows").size() == 12); // with each placement, and the default
  CHECK(answer_to("explain").at("gflops") == best_rate);
}

TEST_CASE("a damaged HPL.dat is refused with the file, the line and the cause") {
  const Scratch scratch;
  const auto with_line = [&](std::size_t number, const std::string& text) {
    std::vector<std::string> lines = good_lines;
    lines.at(number - 1) = text;
    return refusal([&] { cases_in(write_input(scratch, lines)); });
  };
  CHECK_MENTIONS(with_line(6, "900 Ns"), "HPL.dat:6: Ns, value 2 of the 2 announced");
  CHECK_MENTIONS(with_line(6, "1,200 900"), "'1,200'");
  CHECK_MENTIONS(with_line(5, "21"), "HPL.dat:5: the number of Ns");
  CHECK_MENTIONS(with_line(8, "0"), "HPL.dat:8: NBs");
  CHECK_MENTIONS(with_line(13, "threshold"), "HPL.dat:13:");
  CHECK_MENTIONS(with_line(23, "6"), "BCASTs must be a whole number from 0 to 5");
  write_input(scratch, {good_lines.begin(), good_lines.begin() + 20});
  const Completed cut_off = scratch.shell("fabricast run hpl --input HPL.dat");
  CHECK(cut_off.status == 2);
  CHECK_MENTIONS(cut_off.err, "HPL.dat:21: the file ends before RFACTs");
}

TEST_CASE("published HPL.dat files read, where they lie beside the source tree") {
  std::error_code absent;
  for (const auto& file :
       std::filesystem::directory_iterator(FABRICAST_SOURCE_DIR "/../shared/samples/hpl-dat", absent)) {
    INFO(file.path().string());
    CHECK(cases_in(file.path()).front().code.starts_with('W'));
  }
}

TEST_CASE("sizes come as ranges and lists") {
  CHECK(sizes_in("0:4") == "0 1 2 4 ");
  CHECK(sizes_in("8:1K:8,3MB") == "8 64 512 3000000 ");
  for (const char* bad : {"4M:8", "8:", "8:64:1", "1:2:3:4", "1,000,000", "8,,16"}) {
    CHECK_MENTIONS(refusal([&] { sizes_in(bad); }), "--bytes: ");
  }
}

TEST_CASE("a table has the columns of the tool that it stands for") {
  const Series series = run_series({"allreduce", {{{"bytes", "1M,64M"}, {"platform", "a100-sxm4"}}}});
  const Result& large = series.results.at(1);
  CHECK(large.figures.at("busbw_bytes_per_s") == near((64 << 20) / large.time_s * 2 * 3 / 4));
  CHECK_MENTIONS(as_text(series), "algbw (GB/s)  busbw (GB/s)");
  CHECK_MENTIONS(as_text(series), fmt::format(" {:.2f} ", large.time_s * 1e6));
}

TEST_CASE("windows of large messages fill the link each way, and several pairs share it") {
  const auto bandwidth = [](const std::string& ranks, const std::string& ways) {
    const Job job{
        "bandwidth", {{{"bytes", "4M"}, {"nodes", "2"}, {"ranks", ranks}, {"ways", ways}}}, {"nic.efficiency=1"}};
    return run(job).figures.at("bandwidth_bytes_per_s");
  };
  CHECK(bandwidth("2", "one") == near(12.5e9, 0.01));
  CHECK(bandwidth("2", "both") == near(25e9, 0.01));
  CHECK(bandwidth("16", "one") == near(12.5e9, 0.01));
}

TEST_CASE("every microbenchmark runs over a range, under every library") {
  for (const Workload& workload : workloads()) {
    for (const char* library : {"openmpi", "mpich", "nccl"}) {
      if (workload.sizes != nullptr) {
        INFO(workload.name, " under ", std::string(library));
        const Series series = run_series({workload.name,
                                          {{{"bytes", "0,1K,4M"},
                                            {"platform", "a100-pcie"},
                                            {"nodes", "2"},
                                            {"library", library},
                                            {"iterations", "2"}}}});
        CHECK(series.results.at(2).time_s > series.results.at(1).time_s);
      }
    }
  }
}

} // namespace fabricast::test
