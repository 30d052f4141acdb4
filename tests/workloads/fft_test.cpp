#include <cmath>
#include <random>

#include "tests/support.hpp"
#include "tests/workloads/tally.hpp"
#include "workloads/fft/stage.hpp"

namespace fabricast::test {
namespace {

Tally fft_tally(const Words& options, Rank ranks) {
  return tally_of(*plan_of("fft", options, {ranks}));
}

std::string fft_refusal(const Words& options, const Resources& resources) {
  return refusal([&] { plan_of("fft", options, resources); });
}

int messages_of(const fft::Stage& stage) {
  int messages = 0;
  for (Rank rank = 0; stage.reshape && rank < stage.layout.ranks(); ++rank) {
    const fft::Share share = stage.reshape->share(rank);
    for (std::size_t i = 0; i < share.sent.peers.size(); ++i) {
      messages += share.sent.peers[i] != rank && share.sent.bytes[i] > 0 ? 1 : 0;
    }
  }
  return messages;
}

/// "(grid) messages" for each stage.
std::string brick_sequence(const std::string& size, Rank ranks) {
  std::string text;
  for (const fft::Stage& stage :
       fft::brick_stages(fft::read_problem({{{"size", size}, {"layout", "bricks"}}}, ranks))) {
    const fft::Cuts cuts = stage.layout.cuts();
    text += fmt::format("({},{},{}) {} ", cuts[0], cuts[1], cuts[2], messages_of(stage));
  }
  return text;
}

} // namespace

TEST_CASE("a split covers its axis, and finds the part of every point") {
  for (const fft::Split split : {fft::Split{150, 40}, fft::Split{7, 7}, fft::Split{3, 8}, fft::Split{9, 1}}) {
    CHECK(split.start(split.parts) == split.points);
    for (std::int64_t point = 0; point < split.points; ++point) {
      const Rank part = split.part_of(point);
      CHECK((split.start(part) <= point && point < split.start(part) + split.size(part)));
    }
  }
}

TEST_CASE("in cuDecomp's order the first exchange is down a column, and the same data moves") {
  Words options{{"size", "50x41x37"}, {"grid", "3x4"}, {"transform", "r2c"}};
  const Bytes by_columns = fft_tally(options, 12).bytes;
  options["order"] = "row";
  CHECK(fft_tally(options, 12).bytes == by_columns);
  const std::vector<fft::Stage> stages = fft::pencil_stages(fft::read_problem({options}, 12));
  CHECK(stages[1].reshape->share(6).communicator->members == std::vector<Rank>{2, 6, 10});
  CHECK(stages[2].reshape->share(6).communicator->members == std::vector<Rank>{4, 5, 6, 7});
}

TEST_CASE("Ember's parameters set the grid and replace the local work") {
  const Words options{{"size", "50"}, {"transform", "r2c"}, {"np-row", "4"}, {"ns-per-element", "2"}};
  const Tally tally = fft_tally(options, 12);
  CHECK(plan_of("fft", options, {12})->chosen().values.at("grid") == "4x3");
  CHECK(tally.delays == near(12 * 7 * 2e-9 * 50 * 208)); // six stages, the last doubled; 208 whole lines each
  CHECK(tally.flops + tally.packed_bytes == 0);
  CHECK_MENTIONS(fft_refusal(options, {10}), "does not divide");
}

TEST_CASE("pencils exchange along each side of the grid, and never with themselves") {
  const Tally tally = fft_tally({{"size", "150"}, {"exchange", "p2p"}}, 1000);
  CHECK(tally.messages == 2 * 1000 * (24 + 39));
  // A rank keeps what it holds both before and after; 150 over 40 is thirty parts of 4 and ten of 3.
  const double kept = 1.0 / 25 + (30 * 4 * 4 + 10 * 3 * 3) / (150.0 * 150);
  CHECK(tally.bytes == near(2 * 16 * std::pow(150, 3) * (2 - kept)));
}

TEST_CASE("a side of 1 drops its exchange and its packing") {
  const Tally slabs = fft_tally({{"size", "64"}, {"layout", "slabs"}, {"direction", "forward"}}, 8);
  CHECK(slabs.messages == 8 * 7);
  CHECK(slabs.bytes == near(16 * std::pow(64, 3) * 7 / 8));
  // Two copies, each of which reads its source, and reads its target before it writes it.
  CHECK(slabs.packed_bytes == near(2 * 3 * 16 * std::pow(64, 3)));
  CHECK(fft_tally({{"size", "64"}, {"grid", "8x1"}, {"direction", "forward"}}, 8).bytes == slabs.bytes);
  CHECK(fft_tally({{"size", "64"}}, 1).packed_bytes == 0);
}

TEST_CASE("real transforms and single precision shrink the messages") {
  const Tally tally = fft_tally({{"size", "62x8x8"}, {"transform", "r2c"}, {"precision", "single"}}, 4);
  CHECK(tally.bytes == 4 * (32 * 8 * 8) * 8 / 2);
}

TEST_CASE("alltoall pads every block to the largest") {
  CHECK(fft_tally({{"size", "5"}, {"grid", "1x2"}, {"exchange", "alltoall"}}, 2).bytes == 4 * (5 * 3 * 3) * 16);
}

TEST_CASE("bricks follow heFFTe") {
  CHECK(brick_sequence("512", 4) == "(1,2,2) 0 (2,1,2) 4 (2,2,1) 4 (1,2,2) 6 ");
  CHECK(brick_sequence("512", 8) == "(1,2,4) 8 (2,1,4) 8 (2,4,1) 24 (2,2,2) 14 ");
  CHECK(brick_sequence("150", 96) == "(1,8,12) 516 (8,1,12) 672 (8,12,1) 1056 (4,4,6) 800 ");
}

TEST_CASE("on odd sizes and rank counts, every exchange moves the same data and the flops follow the formula") {
  std::mt19937 random(2);
  for (int trial = 0; trial < 90; ++trial) {
    const fft::Extent size{1 + std::int64_t(random() % 24), 1 + std::int64_t(random() % 24),
                           1 + std::int64_t(random() % 24)};
    const auto ranks = static_cast<Rank>(1 + random() % 40);
    const bool real = trial % 2 == 1;
    const std::string layout = std::array{"pencils", "slabs", "bricks"}[trial % 3];
    Words options{{"size", fmt::format("{}x{}x{}", size[0], size[1], size[2])},
                  {"layout", layout},
                  {"transform", real ? "r2c" : "c2c"}};
    INFO(options["size"], " as ", layout, " on ", ranks, real ? ", real" : "");
    const Tally collective = fft_tally(options, ranks);
    for (const char* exchange : {"p2p", "pipelined"}) {
      options["exchange"] = exchange;
      const Tally tally = fft_tally(options, ranks);
      CHECK(tally.messages == collective.messages);
      CHECK(tally.bytes == collective.bytes);
      CHECK(tally.packed_bytes + 1 == near(collective.packed_bytes + 1));
    }
    options["exchange"] = "alltoall";
    CHECK(fft_tally(options, ranks).bytes >= collective.bytes);

    const double points = fft::volume(size);
    const double spectrum = fft::volume({real ? size[0] / 2 + 1 : size[0], size[1], size[2]});
    const double each_way =
        (real ? 2.5 : 5) * points * std::log2(size[0]) + 5 * spectrum * std::log2(size[1] * size[2]);
    CHECK(collective.flops + 1 == near(2 * each_way + (layout == "bricks" ? 2 * spectrum : 0) + 1));
  }
}

TEST_CASE("in a collective exchange of bricks, a rank lists only its neighbours") {
  const std::vector<fft::Stage> stages =
      fft::brick_stages(fft::read_problem({{{"size", "1000"}, {"layout", "bricks"}}}, 10'000));
  const fft::Share share = stages.back().reshape->share(77);
  CHECK(share.sent.bytes.counts.size() < share.communicator->members.size());
  Bytes sent = 0;
  for (std::size_t position = 0; position < share.sent.peers.size(); ++position) {
    sent += share.sent.bytes[position];
  }
  CHECK(sent == 16 * 10 * 10 * 1000); // its whole pencil
}

TEST_CASE("the default grid is the squarest that leaves no rank idle") {
  CHECK(plan_of("fft", {{"size", "150"}}, {1000})->chosen().values.at("grid") == "25x40");
  CHECK(plan_of("fft", {{"size", "2x64x64"}}, {64})->chosen().values.at("grid") == "2x32");
  CHECK(plan_of("fft", {{"size", "8"}}, {13})->chosen().values.at("grid") == "1x13");
}

TEST_CASE("the rate counts 5 N log2 N for each direction") {
  // A line of heFFTe's published output: 256^3 in 3.73505 ms.
  const FigureValues figures = plan_of("fft", {{"size", "256"}}, {4})->figures({.time = 2 * 3.73505e-3});
  CHECK(figures.at("gflops") == near(539.02, 1e-5));
  CHECK(figures.at("time_per_transform_s") == near(3.73505e-3));
}

TEST_CASE("an FFT that does not fit is refused with the largest size that does") {
  for (const char* layout : {"pencils", "slabs", "bricks"}) {
    const Resources small{12, Device::cpu, 1e8};
    const std::string size = suggested(fft_refusal({{"size", "4096"}, {"layout", layout}}, small), "--size");
    CHECK(fft_refusal({{"size", size}, {"layout", layout}}, small) == "(accepted)");
    CHECK_MENTIONS(fft_refusal({{"size", std::to_string(std::stoi(size) + 1)}, {"layout", layout}}, small), "memory");
    CHECK(std::stoi(size) == near(std::cbrt(12 * 1e8 / 48), 0.02));
  }
}

TEST_CASE("bad FFT options are refused with a remedy") {
  CHECK_MENTIONS(fft_refusal({{"grid", "3x5"}}, {16}), "4x4");
  CHECK_MENTIONS(fft_refusal({{"grid", "16"}}, {16}), "two sides");
  CHECK_MENTIONS(fft_refusal({{"grid", "4x4"}, {"layout", "slabs"}}, {16}), "1x16");
  CHECK_MENTIONS(fft_refusal({{"grid", "65536x65536"}}, {16}), "limit");
  CHECK_MENTIONS(fft_refusal({{"size", "64x0x64"}}, {16}), "whole numbers");
  CHECK_MENTIONS(fft_refusal({{"size", "64x64"}}, {16}), "one side or three");
  CHECK_MENTIONS(fft_refusal({{"size", "3000000"}}, {16}), "limit");
  CHECK_MENTIONS(fft_refusal({{"layout", "slabs"}}, {100'000}), "messages");
  CHECK_MENTIONS(fft_refusal({{"size", "8192"}, {"layout", "bricks"}}, {1 << 20}), "--layout pencils");
  CHECK_MENTIONS(fft_refusal({{"size", "8192"}, {"layout", "bricks"}, {"exchange", "p2p"}}, {1 << 20}), "the limit");
}

} // namespace fabricast::test
