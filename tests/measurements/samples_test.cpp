// Real logs, where the folder of shared samples lies beside the project.

#include <algorithm>
#include <random>

#include "tests/measurements/shelf.hpp"
#include "tools/run.hpp"

namespace fabricast::test {
namespace {

const std::filesystem::path shared = FABRICAST_SOURCE_DIR "/../shared";
const std::filesystem::path logs = shared / "samples/benchmark-logs";
const bool lacks_samples = !std::filesystem::exists(logs);

std::size_t count_rows(const std::filesystem::path& operand) {
  std::size_t rows = 0;
  for (const MeasurementFile& file : read_measurements({operand}, {})) {
    rows += file.measurements.size();
  }
  return rows;
}

} // namespace

TEST_CASE("real logs give the rows that they hold" * doctest::skip(lacks_samples)) {
  const std::pair<const char*, std::size_t> samples[] = {{"hpl_*.out:nodes=1:threads=2", 2},
                                                         {"openmxp_32x32.out", 1},
                                                         {"ib_read_lat*", 23},
                                                         {"ib_write_bw*:nodes=2", 8 + 1 + 8 + 8 + 1},
                                                         {"imb_*:nodes=2", 7 + 2 + 2 + 2},
                                                         {"nccl_superbench_*", 29 + 32 + 29 + 32},
                                                         {"nccl_[2pr]*:workload=allreduce", 17 + 11 + 13},
                                                         {"nrel_*:nodes=2:ranks=8", 3 * 14},
                                                         {"osu[57]*:nodes=2:ranks=8", 24 + 21 + 23},
                                                         {"osu_pkb_[ablm]*", 2 + 1 + 2 + 2 + 2},
                                                         {"nvbandwidth*", 11},
                                                         {"p2p*", 4 * 56 + 2 * 8}};
  for (const auto& [operand, rows] : samples) {
    const std::string name = operand;
    CHECK_MESSAGE(count_rows(logs / name) == rows, name);
  }
  CHECK_MENTIONS(refusal([] { count_rows(logs / "nccl_sophia*"); }), "the run failed before its first result");
  CHECK_MENTIONS(refusal([] { count_rows(logs / "osu_pkb_iallreduce.txt"); }), "non-blocking");
  CHECK_MENTIONS(refusal([] { count_rows(logs / "osu_2013_impi*"); }), "one-sided");

  const std::filesystem::path machines = shared / "measurements";
  CHECK(count_rows(machines / "athena/logs:ranks-per-node=28") == 8 * 23 + 4 * 24);
  CHECK(count_rows(machines / "csd3-hdr100/logs:nodes=2:ranks-per-node=32") == 9 * 23 + 2 * 24 + 2 * 21 + 19);
  CHECK(count_rows(machines / "dahu/logs:nodes=2:ranks-per-node=32:cluster=dahu") == 3 * 64 + 200);
  CHECK(count_rows(machines / "a100-pcie-4gpu/logs") == 25 + 4 * 12 + 2 * 4);
  CHECK(count_rows(machines / "h200-hgx/logs") == 2);
}

TEST_CASE("real logs give the same times with decimal commas" * doctest::skip(lacks_samples)) {
  const auto times_in = [](const std::string& text) {
    MeasurementFile file;
    refusal([&] { file = read_text(text, ":nodes=2:ranks=8:threads=1:workload=allreduce"); });
    std::vector<Seconds> times;
    std::ranges::transform(file.measurements, std::back_inserter(times), &Measurement::measured_s);
    return times;
  };
  std::size_t rows = 0;
  for (const auto& path : std::filesystem::directory_iterator(logs)) {
    const std::vector<Seconds> times = times_in(read_file(path));
    CHECK_MESSAGE(times_in(with_decimal_commas(read_file(path))) == times, path.path().string());
    rows += times.size();
  }
  CHECK(rows > 400);
}

TEST_CASE("damaged logs are read or refused, and nothing else" * doctest::skip(lacks_samples)) {
  const std::string words[] = {"", "\n", " ", "0", "-1", "1e300", "99999999999", "nan", "#", ":", "(", "\""};
  std::mt19937 random(1);
  for (const auto& path : std::filesystem::directory_iterator(logs)) {
    const std::string whole = read_file(path);
    for (int trial = 0; trial < 25; ++trial) {
      std::string text = whole;
      for (int change = 0; change < 8; ++change) {
        text.replace(random() % text.size(), random() % 6, words[random() % std::size(words)]);
      }
      MeasurementFile file;
      refusal([&] { file = read_text(text, ":nodes=2:ranks=8:threads=1"); });
      for (const Measurement& row : file.measurements) {
        REQUIRE(row.measured_s > 0);
        REQUIRE_NOTHROW(check_single_job(row.job));
      }
    }
  }
}

} // namespace fabricast::test
