#include "tests/study/studies.hpp"
#include "tools/study/comparison.hpp"

namespace fabricast::test {
namespace {

/// 125 MB at these rates, less 1.6% of headers, takes 102, 51, 25 and 10 ms.
const std::string transfers = R"(
  job = { workload = "pingpong", bytes = "125MB", iterations = 1 }
  vary.nic.bandwidth = ["10Gb/s", "20Gb/s", "40Gb/s", "100Gb/s"]
  power.node = 500
  [prices]
  node = 1000
  nic = { "10Gb/s" = 100, "20Gb/s" = 600, "40Gb/s" = 400, default = 900 }
  switch = 50
  cable = 5
  [search]
)";

Hardware hardware_for(const std::string& job) {
  return swept("job = { workload = 'barrier', ranks-per-node = 1, " + job + " }").points.at(0).finding.hardware.value();
}

} // namespace

TEST_CASE("switches and cables are those of a machine of the job's nodes") {
  const auto counts = [](const std::string& job) {
    const Hardware hardware = hardware_for(job);
    return fmt::format("{} {} {}", hardware.switches, hardware.cables, hardware.ports);
  };
  CHECK(counts("nodes = 1") == "0 0 0");
  CHECK(counts("nodes = 16") == "1 16 16");
  CHECK(counts("nodes = 64") == "6 128 192");                 // four leaves of 32 ports, and two spines
  CHECK(counts("nodes = 64, fabric.taper = 4") == "5 80 96"); // four uplinks each
  CHECK(counts("nodes = 64, nic.count = 2") == "6 256 384");
  CHECK(counts("nodes = 27, fabric.topology = 'torus'") == "27 108 189"); // three cables for each router
  CHECK(counts("nodes = 36, platform = 'sdumont', placement = 'random'") == "3 72 108");
  CHECK(counts("nodes = 4, fabric.topology = 'graph', fabric.cables = 'a b x3', "
               "fabric.attach = 'a node-[0-1]; b node-[2-3]'") == "2 7 10");
  const NodeHardware capped = hardware_for("nodes = 2, nic.bandwidth = '400Gb/s', pcie.generation = 4").classes.at(0);
  CHECK(capped.nic_cap_bytes_per_s == near(16 * 1.969e9 * 0.82, 0.05));
}

TEST_CASE("the cheapest in time, the fastest in budget, and the front") {
  const Sweep sweep = swept(transfers + "target-time = '60ms'\nbudget = 2500\nrepeat = 'none'");
  const Candidate& cheapest = winner_of(sweep, 0);
  CHECK(cheapest.name == "nic.bandwidth=40Gb/s");
  CHECK(cheapest.cost == 2 * (1000 + 400 + 5) + 50);
  CHECK(cheapest.energy_j.value() == near(1000 * 0.0254, 0.01));
  CHECK(winner_of(sweep, 1).name == "nic.bandwidth=10Gb/s");
  CHECK(front_of(*sweep.search) == std::vector<std::size_t>{3, 2, 0});

  const Sweep hopeless = swept(transfers + "target-time = '1ms'\nbudget = 1");
  CHECK_MENTIONS(all_of(hopeless.answer), "No configuration meets 1 ms. The fastest is nic.bandwidth=100Gb/s");
  CHECK_MENTIONS(all_of(hopeless.answer), "No configuration is within 1. The cheapest is nic.bandwidth=10Gb/s");
  CHECK_MENTIONS(refusal([] { swept("job.workload = 'pingpong'\nprices.nic = { '1Gb/s' = 5 }"); }), "NIC of 100Gb/s");
  CHECK_MENTIONS(refusal([] { swept("job.workload = 'pingpong'\nsearch.budget = 5"); }), "needs prices");
}

TEST_CASE("a difference within the model's error is a tie") {
  const std::string study =
      "job = { workload = 'pingpong', bytes = '125MB' }\n"
      "vary.nic.bandwidth = ['40Gb/s', '48Gb/s', '50Gb/s']\n[search]\nrepeat = 'none'\n";
  CHECK(swept(study).search->verdicts[0].ranking.ties == std::vector<std::size_t>{1});
  CHECK(swept(study + "model-error = '1%'").search->verdicts[0].ranking.ties.empty());
  CHECK(swept(study + "model-error = '30%'").search->verdicts[0].ranking.ties.size() == 2);
  CHECK_MENTIONS(all_of(swept(transfers + "target-time = '100ms'\nrepeat = 'none'").answer), "Too close to call");

  const Result fitted{.time_s = 10, .interval = Interval{8, 12.5}};
  CHECK(model_error({}, fitted) == near(0.25));
}

TEST_CASE("a mix is the weighted sum of its workloads, each with the options that it takes") {
  const Sweep sweep = swept(R"(
    job = { ranks = 4, exchange = "p2p" }
    vary = { nodes = [1, 2], seed = [1, 2] }
    mix.small = { workload = "fft", size = 32, weight = 50 }
    mix.large = { workload = "hpl", n = 1000 }
    search.repeat = "seeds")");
  REQUIRE(sweep.search->candidates.size() == 2);
  const auto mean = [&](const std::string& part) {
    return (time_at(sweep, "nodes=2 seed=1 mix=" + part) + time_at(sweep, "nodes=2 seed=2 mix=" + part)) / 2;
  };
  CHECK(sweep.search->candidates[1].time_s == near(50 * mean("small") + mean("large")));
  CHECK(point_named(sweep, "nodes=1 seed=1 mix=small").finding.result->options.at("exchange") == "p2p");
}

TEST_CASE("repeats find a winner that needs a compact allocation, or rests on an assumed value") {
  const Sweep scattered = swept(R"(
    job = { workload = "alltoall", bytes = "1MiB", nodes = 8, ranks-per-node = 1, iterations = 1, node.count = 256 }
    cases.tapered = { "nic.bandwidth" = "100Gb/s", "fabric.taper" = 64 }
    cases.slower = { "nic.bandwidth" = "60Gb/s" }
    search.repeat = "seeds,scatter")");
  CHECK(winner_of(scattered).name == "tapered");
  for (const Repeat& repeat : scattered.search->verdicts[0].repeats) {
    CHECK(repeat.changes == (repeat.kind == "scatter"));
  }
  CHECK_MENTIONS(all_of(scattered.answer), "changes with scattered nodes 1 (to slower)");

  const std::string slots = R"(
    job = { workload = "pingpong", platform = "sdumont", bytes = "64MiB" }
    cases.assumed = { class = "B710" }
    cases.known = { class = "X1120", "nic.bandwidth" = "40Gb/s" }
    [search]
    repeat = "assumptions"
  )";
  const Sweep doubted = swept(slots);
  CHECK(winner_of(doubted).name == "assumed");
  CHECK_MENTIONS(all_of(doubted.answer), "nic.pcie-lanes");
  CHECK_MENTIONS(all_of(doubted.answer), "(to known)");
  const Sweep bounded = swept(slots + "ranges = { nic.pcie-lanes = [8, 16], nic.pcie-generation = [3] }");
  CHECK_MENTIONS(all_of(bounded.answer), "never changes");
}

TEST_CASE("tuning tries every grid, exchange and placement, beside the defaults") {
  const Job job = trial_of("fft", "size=64 nodes=2 ranks-per-node=3 nic.bandwidth=1Gb/s repeat=none").job;
  const Sweep fft = run_study(study_of({.job = job, .searches = true}));
  CHECK(fft.points.size() == 1 + 4 * 4 * 2);
  CHECK(fft.search->candidates.front().name == "the default");
  for (const Candidate& candidate : fft.search->candidates) {
    CHECK(winner_of(fft).time_s <= candidate.time_s);
  }
  const Job linpack = trial_of("hpl", "ranks=16 n=4000 bcast=1 placement=block").job;
  const std::vector<Point> points = points_of(study_of({.job = linpack, .searches = true}));
  CHECK(points.size() == 1 + 3 * 4);
  CHECK(labels_text(points.back().varied) == "grid=8x2 nb=384");

  const Sweep partly = swept(
      "job = { workload = 'fft', size = 16, ranks-per-node = 1, node.count = 2 }\n"
      "vary = { grid = [], nodes = [3, 2] }");
  CHECK(partly.points.size() == 1 + 3);
  CHECK_MENTIONS(partly.points[0].finding.error, "needs 3 nodes");
}

} // namespace fabricast::test
