#include <cmath>
#include <random>

#include "tests/support.hpp"
#include "tests/workloads/tally.hpp"
#include "workloads/linpack/matrix.hpp"

namespace fabricast::test {

TEST_CASE("blocks are dealt in turn, and the last may be narrower") {
  const linpack::Deal deal{.n = 23, .nb = 4, .hands = 2};
  CHECK(deal.blocks() == 6);
  CHECK(deal.held(0) == 12);
  CHECK(deal.held(1) == 11);
  CHECK(deal.held_before(1, 3) == 4);
  CHECK(deal.width(5) == 3);
}

TEST_CASE("ranks fill the grid by rows or by columns") {
  const linpack::Matrix by_rows(100, 10, {2, 3}, linpack::Order::row);
  const linpack::Matrix by_columns(100, 10, {2, 3}, linpack::Order::column);
  CHECK(by_rows.cell_of(4).along_row->members == std::vector<Rank>{3, 4, 5});
  CHECK(by_columns.cell_of(4).along_row->members == std::vector<Rank>{0, 2, 4});
  CHECK(by_columns.cell_of(4).down_column->members == std::vector<Rank>{4, 5});
}

TEST_CASE("on any grid and at any depth, LU takes 2/3 N^3 flops and each panel reaches its row or column once") {
  std::mt19937 random(3);
  for (int trial = 0; trial < 120; ++trial) {
    const auto n = static_cast<std::int64_t>(1 + random() % 200);
    const auto nb = static_cast<std::int64_t>(3 + random() % 30);
    const Grid grid{static_cast<Rank>(1 + random() % 5), static_cast<Rank>(1 + random() % 5)};
    INFO("N ", n, ", NB ", nb, " on ", grid.text(), ", trial ", trial);
    const Tally tally = tally_of(*plan_of("hpl-ai",
                                          {{"n", std::to_string(n)},
                                           {"nb", std::to_string(nb)},
                                           {"grid", grid.text()},
                                           {"depth", std::to_string(trial % 3)},
                                           {"order", trial % 2 == 0 ? "row" : "column"}},
                                          {grid.ranks()}));
    CHECK(tally.lu_flops == near(2.0 / 3 * n * n * n));
    // Four passes, each of two triangular solves (2 N^2 together) and a residual with its matrix made again (6 N^2).
    CHECK(tally.flops - tally.lu_flops == near(4 * 8.0 * n * n));
    Bytes panels_and_diagonals = 0;
    for (std::int64_t left = n - nb; left > 0; left -= nb) {
      panels_and_diagonals += 2 * left * nb + 4 * nb * nb;
    }
    CHECK(tally.broadcast_bytes == panels_and_diagonals * (grid.a - 1 + grid.b - 1));
  }
}

TEST_CASE("the default matrix nearly fills the memory, in whole blocks") {
  const Words chosen = plan_of("hpl-ai", {}, {376, Device::gpu, 32e9})->chosen().values;
  const double n = std::stod(chosen.at("n"));
  CHECK(4 * n * n / 376 / 32e9 == near(0.8, 0.1));
  CHECK(std::fmod(n, std::stod(chosen.at("nb"))) == 0);
  CHECK(chosen.at("grid") == "8x47");
  CHECK(chosen.at("bcast") == "library");
  CHECK(plan_of("hpl-ai", {}, {4, Device::cpu, 8e9})->chosen().values.at("bcast") == "0");
}

TEST_CASE("both rates count 2/3 N^3 + 3/2 N^2") {
  // Two lines of NVIDIA's output for one run: LU in 12.62 s, and refinement in 11.28 s more.
  const FigureValues figures = plan_of("hpl-ai", {{"n", "401408"}}, {8})->figures({.time = 23.90, .mark_time = 12.62});
  CHECK(figures.at("gflops") == near(1.8040e6, 1e-3));
  CHECK(figures.at("lu_gflops") == near(3.4155e6, 1e-3));
}

TEST_CASE("a matrix that does not fit is refused with one that does") {
  const Resources gpus{6, Device::gpu, 16e9};
  const std::string n = suggested(refusal([&] { plan_of("hpl-ai", {{"n", "1000000"}}, gpus); }), "--n");
  CHECK(plan_of("hpl-ai", {{"n", n}}, gpus)->chosen().values.at("n") == n);
  CHECK(std::stod(n) == near(std::sqrt(6 * 16e9 / 4), 0.08));
  CHECK_MENTIONS(refusal([] { plan_of("hpl-ai", {{"n", "10000000"}, {"nb", "1"}}, {1024}); }), "larger --nb");
}

} // namespace fabricast::test
