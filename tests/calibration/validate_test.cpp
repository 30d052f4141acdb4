#include <fmt/format.h>

#include "tests/calibration/bench.hpp"

namespace fabricast::test {

TEST_CASE("validate predicts each row as run does, and scores the errors") {
  Bench bench("", 0);
  std::string table = "workload,bytes,time_s,other_s\n";
  int bytes = 1000;
  for (const double error : {0.01, -0.02, 0.03, -0.1, 0.6}) {
    bytes *= 4;
    table += fmt::format("pingpong,{},{},7\n", bytes,
                         bench.time_of(fmt::format("pingpong --bytes {}", bytes)) / (1 + error));
  }
  bench.write("runs.csv", table);
  const Json validation = bench.json_of("fabricast validate runs.csv");
  const Json& summary = validation.at("summary");
  CHECK(summary.at("median_error") == near(0.03, 1e-4));
  CHECK(summary.at("p90_error") == near(0.1 + 0.6 * 0.5, 1e-4));
  CHECK(summary.at("worst_error") == near(0.6, 1e-4));
  CHECK(summary.at("bias") == near(0.01, 1e-4));
  CHECK(summary.at("coverage") == near(0.8));
  CHECK(validation.at("rows").at(1).at("error") == near(-0.02, 1e-4));
  CHECK(validation.at("rows").at(1).at("carried").at("other_s") == 7);
  CHECK_MENTIONS(bench.output_of("fabricast validate runs.csv"),
                 "median error 3.0%, 90th percentile 40.0%, worst 60.0%");
}

TEST_CASE("a row that cannot run is reported, and the others are scored") {
  const Bench bench("");
  bench.write("runs.csv", "workload,size,ranks,time_s\nfft,20000,2,1\nfft,64,2,0.01\nfft,32,2,0.001\n");
  const Json validation = bench.json_of("fabricast validate runs.csv");
  CHECK(validation.at("summary").at("rows") == 2);
  CHECK_MENTIONS(validation.at("rows").at(0).at("refusal"), "memory");
  CHECK_MENTIONS(bench.output_of("fabricast validate runs.csv"), "runs.csv:2 cannot run");
  CHECK_MENTIONS(bench.output_of("fabricast calibrate runs.csv -o f.toml"), "runs.csv:2 cannot run");
  CHECK(bench.shell("fabricast validate runs.csv --device gpu").status == 2);
}

TEST_CASE("a row may name a trace, a figure other than the time, or a SimGrid platform") {
  const Bench bench("");
  bench.output_of("fabricast trace fft --size 64 --ranks 8 -o fft.trace");
  bench.output_of("fabricast platform export --nodes 2 --ranks 2 -o p.xml");
  bench.write("runs.csv",
              "workload,trace,n,platform,hostfile,time_s,lu_time_s\n"
              ",fft.trace,,,,0.002,\nhpl-ai,,20000,a100-sxm4,,,0.2\npingpong,,,p.xml,p.hosts,1e-5,\n");
  const Json rows = bench.json_of("fabricast validate runs.csv").at("rows");
  CHECK(rows.at(0).at("predicted_s") == near(bench.json_of("fabricast replay fft.trace").at("time_s")));
  CHECK(rows.at(1).at("predicted_s") ==
        near(bench.json_of("fabricast run hpl-ai --n 20000 --platform a100-sxm4").at("lu_time_s")));
  CHECK(rows.at(2).at("predicted_s") ==
        near(bench.json_of("fabricast run pingpong --platform p.xml --hostfile p.hosts").at("time_s")));
}

} // namespace fabricast::test
