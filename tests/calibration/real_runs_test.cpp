// Holds the model to the errors in docs/validation.md. After a change that is meant, tools/validation renews them.

#include <algorithm>

#include <fmt/format.h>

#include "tests/calibration/bench.hpp"
#include "tools/calibration/comparison.hpp"
#include "tools/calibration/statistics.hpp"

namespace fabricast::test {
namespace {

namespace fs = std::filesystem;

const fs::path source = FABRICAST_SOURCE_DIR;

/// Rounding alone moves a chaotic run by a percent or two.
double allowed(double published_error) {
  return 1.1 * published_error + 0.02;
}

void check_quick_rows(const Json& rows, const fs::path& platform) {
  MeasurementFile file;
  std::vector<double> published;
  for (const Json& row : rows) {
    if (row.value("quick", false)) {
      Job job{row.at("workload"), {row.at("options")}, row.value("settings", std::vector<std::string>())};
      job.options.values["platform"] = platform;
      file.measurements.push_back({.job = job, .field = row.at("field"), .measured_s = row.at("measured_s")});
      published.push_back(std::abs(row.at("predicted_s").get<double>() / row.at("measured_s").get<double>() - 1));
    }
  }
  std::vector<Comparison> compared = comparisons_of({file});
  calibration::Simulator simulator(no_progress);
  simulate_rows(compared, simulator, "");
  const Score score = score_of(compared);
  INFO(platform.string());
  REQUIRE(score.rows == published.size());
  CHECK(score.median_error <= allowed(percentile(published, 0.5)));
  CHECK(score.p90_error <= allowed(percentile(published, 0.9)));
}

} // namespace

TEST_CASE("the quickest unseen runs of each machine are predicted as well as published") {
  for (const fs::directory_entry& folder : fs::directory_iterator(source / "tests/validation")) {
    if (fs::exists(folder.path() / "results.json")) {
      const Json rows = Json::parse(read_file(folder.path() / "results.json")).value("check", Json::array());
      if (!rows.empty()) {
        check_quick_rows(rows, folder.path() / "fitted.toml");
      }
    }
  }
}

TEST_CASE("the real logs of a sound cluster are fitted closely, and raise no flag" *
          doctest::skip(!fs::exists(FABRICAST_SOURCE_DIR "/../shared/measurements"))) {
  const Json fit = Bench("").json_of(
      fmt::format("fabricast calibrate '{0}/../shared/measurements/csd3-hdr100/logs' --nodes 2 --ranks-per-node 32 "
                  "--platform '{0}/tests/validation/csd3-hdr100/platform.toml' -o fitted.toml",
                  source.string()));
  CHECK(fit.at("summary").at("median_error") < 0.06);
  CHECK(value_of(fit, "nic.efficiency").at("number") == near(12.34 / 12.5, 0.02)); // what osu_mbw_mr reaches
  CHECK(std::ranges::none_of(fit.at("values"), [](const Json& value) { return value.at("far_below") == true; }));
}

TEST_CASE("real logs raise only the alarms that their machines deserve" *
          doctest::skip(!fs::exists(FABRICAST_SOURCE_DIR "/../shared/measurements"))) {
  const auto findings_of = [](const std::string& machine, const std::string& files) {
    return Bench("")
        .json_of(fmt::format("cd '{0}/../shared/measurements/{1}'; own='{0}/tests/validation/{1}'; "
                             "fabricast validate {2} \"$own/logs.txt\" --platform \"$own/platform.toml\"",
                             source.string(), machine, files))
        .at("health")
        .at("findings");
  };
  CHECK(findings_of("athena", "fit.csv").empty());
  // Its NICs reach their rate between hosts, and 39% of it between GPUs.
  const Json findings = findings_of("abci-a100", "logs");
  REQUIRE(findings.size() == 1);
  CHECK_MENTIONS(findings.at(0).at("suspects").at(0).at("fault"), "the network and GPU memory");
}

} // namespace fabricast::test
