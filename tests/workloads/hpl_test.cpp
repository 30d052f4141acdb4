#include <bit>
#include <random>

#include "tests/support.hpp"
#include "tests/workloads/tally.hpp"
#include "workloads/grid.hpp"

namespace fabricast::test {
namespace {

constexpr std::int64_t nb = 12;
constexpr std::int64_t blocks = 10;

/// With one column of ranks nothing is broadcast, and with one row nothing else is sent.
Tally lu_on(Grid grid, Words options) {
  options.insert({{"n", std::to_string(blocks * nb)}, {"nb", std::to_string(nb)}, {"grid", grid.text()}});
  return tally_of(*plan_of("hpl", options, {grid.ranks()}));
}

/// Back substitution passes a piece of the solution on at each step.
constexpr std::int64_t solve_messages = blocks - 1;
constexpr Bytes solve_bytes = solve_messages * nb * 8;

} // namespace

TEST_CASE("HPL takes 2/3 N^3 flops, and solves for U in every row of ranks, whatever the variant") {
  std::mt19937 random(5);
  for (int trial = 0; trial < 72; ++trial) {
    const auto n = static_cast<std::int64_t>(1 + random() % 150);
    const auto width = static_cast<std::int64_t>(3 + random() % 30);
    const Grid grid{static_cast<Rank>(1 + random() % 6), static_cast<Rank>(1 + random() % 6)};
    Words options{{"n", std::to_string(n)},
                  {"nb", std::to_string(width)},
                  {"grid", grid.text()},
                  {"bcast", std::to_string(trial % 6)},
                  {"swap", std::to_string(trial / 6 % 3)},
                  {"swap-threshold", "20"},
                  {"detail", "steps"},
                  {"depth", std::to_string(trial / 18)}};
    INFO("N ", n, ", NB ", width, " on ", grid.text(), ", trial ", trial);
    const Resources resources{grid.ranks(), trial % 5 == 0 ? Device::gpu : Device::cpu};
    const Tally folded = tally_of(*plan_of("hpl", options, resources));
    double one_solve_for_u = 0;
    for (std::int64_t left = n - width; left > 0; left -= width) {
      one_solve_for_u += 1.0 * left * width * width;
    }
    CHECK(folded.lu_flops == near(2.0 / 3 * n * n * n + (grid.a - 1) * one_solve_for_u));
    CHECK(folded.flops - folded.lu_flops == near(1.0 * n * n));
    options["detail"] = "messages";
    const Tally unfolded = tally_of(*plan_of("hpl", options, resources));
    CHECK(unfolded.messages == folded.messages);
    CHECK(unfolded.bytes == folded.bytes);
  }
}

TEST_CASE("each column has a pivot exchange, and each step a swap of the kind asked for") {
  for (const Rank p : {2, 4, 5, 7}) {
    INFO("P ", p);
    const auto core = static_cast<int>(std::bit_floor(static_cast<unsigned>(p)));
    const int binary = core * std::countr_zero(static_cast<unsigned>(core)) + 2 * (p - core);
    const int swapped = binary + (p - core); // the ranks beyond a power of two also get the owner's rows
    const int rolled = (p - 1) + p * (p - 1);
    const std::int64_t rest = blocks * nb * binary + solve_messages;
    CHECK(lu_on({p, 1}, {{"swap", "0"}}).messages == rest + (blocks - 1) * swapped);
    CHECK(lu_on({p, 1}, {{"swap", "1"}}).messages == rest + (blocks - 1) * rolled);
    // The last three swaps are of 36, 24 and 12 columns.
    CHECK(lu_on({p, 1}, {{"swap-threshold", "36"}}).messages == rest + (blocks - 4) * rolled + 3L * swapped);
    CHECK(lu_on({p, 1}, {{"swap-threshold", "35"}}).messages == rest + (blocks - 3) * rolled + 2L * swapped);
  }
}

TEST_CASE("a panel is L, the diagonal block, the pivots and a word, and reaches each rank of its row") {
  const Bytes panels = 8 * (nb * nb * blocks * (blocks + 1) / 2 + blocks * (nb + 1));
  for (const char* ring : {"0", "1", "2", "3"}) {
    CHECK(lu_on({1, 4}, {{"bcast", ring}}).broadcast_bytes == 3 * panels);
  }
  // Spreading over four moves four quarters, and each rank then rolls three.
  CHECK(lu_on({1, 4}, {{"bcast", "4"}}).bytes == 4 * panels + solve_bytes);
  CHECK(lu_on({1, 5}, {{"bcast", "5"}}).bytes == 5 * panels + solve_bytes);
}

TEST_CASE("a matrix too large for the GPUs stays on their hosts, which share the work") {
  const Processor host{.matrix_peak = {1e9}, .memory_bytes = 9e6};
  const Processor gpu{.matrix_peak = {9e9}, .memory_bytes = 1e5, .host = std::make_shared<Processor>(host)};
  const Resources resources{1, Device::gpu, gpu.memory_bytes, &gpu};
  const Tally tally = tally_of(*plan_of("hpl", {{"n", "1000"}, {"nb", "4"}}, resources));
  CHECK(tally.flops == near(2.0 / 3 * 1e9, 0.01));
  CHECK(tally.host_flops == near(tally.flops / 10, 0.1));
  CHECK(tally.copied_bytes == near(0.9 * 16 * tally.flops / (2 * 4), 0.05)); // each element in and out, at each step
  CHECK_MENTIONS(refusal([&] { plan_of("hpl", {{"n", "1100"}, {"nb", "4"}}, resources); }), "fits: --n 10");
  CHECK_MENTIONS(refusal([] { plan_of("hpl", {{"panel", "gpu"}}, {4}); }), "needs ranks on GPUs");
}

TEST_CASE("the samples of a long run extend to its flops, messages and bytes") {
  for (const char* workload : {"hpl", "hpl-ai"}) {
    const std::unique_ptr<Plan> plan =
        plan_of(workload, {{"n", "16000"}, {"nb", "16"}, {"grid", "2x3"}, {"detail", "sampled"}}, {6});
    const Samples samples = plan->samples().value_or(Samples{});
    REQUIRE(samples.reach > 0);
    const Tally whole = tally_of(*plan);
    const Tally shorter = tally_of(*samples.shorter);
    const Tally longer = tally_of(*samples.longer);
    const auto extended = [&](auto member) {
      return longer.*member + samples.reach * (longer.*member - shorter.*member);
    };
    CHECK(extended(&Tally::flops) == near(whole.flops, 0.002));
    CHECK(extended(&Tally::messages) == near(whole.messages, 0.002));
    CHECK(extended(&Tally::broadcast_bytes) == near(whole.broadcast_bytes, 0.002));
  }
  CHECK(!plan_of("hpl", {{"n", "16000"}, {"nb", "16"}, {"detail", "steps"}}, {6})->samples());
}

} // namespace fabricast::test
