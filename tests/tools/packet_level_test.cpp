#include <algorithm>
#include <cmath>

#include "tests/support.hpp"
#include "tools/run.hpp"

namespace fabricast::test {
namespace {

struct PacketResult {
  const char* routing;
  const char* bytes;
  int spines;
  Seconds time;
};

// SST merlin and ember: one pairwise all-to-all on the platform of tests/validation/sst.
constexpr PacketResult sst[] = {
    {"static", "16KiB", 8, 220e-6},     {"static", "16KiB", 4, 266e-6},     {"static", "16KiB", 2, 346e-6},
    {"static", "256KiB", 8, 2366e-6},   {"static", "256KiB", 4, 4144e-6},   {"static", "256KiB", 2, 5879e-6},
    {"adaptive", "16KiB", 8, 209e-6},   {"adaptive", "16KiB", 4, 227e-6},   {"adaptive", "16KiB", 2, 334e-6},
    {"adaptive", "256KiB", 8, 2351e-6}, {"adaptive", "256KiB", 4, 3046e-6}, {"adaptive", "256KiB", 2, 5288e-6}};

Seconds mean_over_seeds(const PacketResult& row) {
  const Job job{"alltoall",
                {{{"platform", FABRICAST_SOURCE_DIR "/tests/validation/sst/platform.toml"},
                  {"nodes", "64"},
                  {"ranks-per-node", "1"},
                  {"algorithm", "pairwise"},
                  {"iterations", "1"},
                  {"seeds", "12"},
                  {"bytes", row.bytes}}},
                {fmt::format("fabric.routing={}", row.routing), fmt::format("fabric.taper={}", 8 / row.spines)}};
  return run(job).over_seeds.mean_s;
}

} // namespace

TEST_CASE("with default noise, a pairwise all-to-all is close to SST's packet-level results") {
  std::vector<double> differences;
  for (const PacketResult& row : sst) {
    differences.push_back(std::abs(mean_over_seeds(row) / row.time - 1));
  }
  std::ranges::sort(differences);
  CHECK((differences[5] + differences[6]) / 2 < 0.10);
  CHECK(differences.back() < 0.20);
}

} // namespace fabricast::test
