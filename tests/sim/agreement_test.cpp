#include <random>

#include "sim/collectives/algorithms.hpp"
#include "tests/sim/rig.hpp"

namespace fabricast::test {
namespace {

/// A seeded platform and workload. Even seeds are bound by bandwidth, and odd ones by latency.
class RandomCase {
public:
  explicit RandomCase(unsigned seed) : random_(seed), platform(shape()), script(platform.ranks()) {
    platform.literal = between(0, 3) == 0;
    platform.noise = {0.1 * between(0, 3), 1e-6 * between(0, 4)};
    for (Link& link : platform.links) {
      link.bandwidth *= between(0, 7) == 0 ? 0.1 * between(3, 20) : 1;
    }
    const int size_bits = seed % 2 == 0 ? between(16, 22) : between(6, 12);
    for (int phase = between(2, 4); phase > 0; --phase) {
      add_phase(Bytes{1} << size_bits);
    }
  }

private:
  int between(int least, int most) { return least + static_cast<int>(random_() % (most - least + 1)); }

  Tree::Shape shape() {
    return {.nodes = between(3, 12),
            .ranks_per_node = between(1, 4),
            .nodes_per_leaf = between(2, 6),
            .spines = between(1, 4),
            .cable = 2.5e9 * between(1, 10),
            .hop = 1e-7 * between(1, 10),
            .core_copy = between(0, 1) == 0 ? unlimited : 1e10};
  }

  void add_phase(Bytes bytes) {
    for (Rank rank = 0; rank < script.ranks(); ++rank) {
      script.add(rank, {op::Delay{1e-10 * static_cast<double>(bytes)}});
    }
    switch (between(0, 5)) {
      case 0:
        script.add_to_all({.kind = CollectiveKind::alltoall, .bytes = bytes, .algorithm = "linear"});
        return;
      case 1:
        script.add_to_all({.kind = CollectiveKind::bcast, .root = between(0, 2), .bytes = 4 * bytes});
        return;
      case 2:
        script.add_to_all({.kind = CollectiveKind::allreduce, .bytes = bytes});
        return;
      default:
        add_uneven_exchange(bytes);
    }
  }

  void add_uneven_exchange(Bytes bytes) {
    const int most_peers = between(2, 12);
    for (Rank from = 0; from < script.ranks(); ++from) {
      for (int peer = between(1, most_peers); peer > 0; --peer) {
        const Rank to = between(0, script.ranks() - 1);
        script.add(from, {op::Send{to, bytes * between(10, 200) / 100}}).add(to, {op::Receive{from}});
      }
    }
    for (Rank rank = 0; rank < script.ranks(); ++rank) {
      script.add(rank, {op::Wait{}});
    }
  }

  std::mt19937 random_;

public:
  Tree platform;
  Script script;
};

} // namespace

TEST_CASE("the fast solver agrees with SimGrid's on 200 random platforms and workloads") {
  std::int64_t batched_solves = 0;
  std::int64_t exact_solves = 0;
  for (unsigned seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    const RandomCase random(seed);
    const Outcome reference = run(random.script, random.platform, {{"solver", "simgrid"}});
    const Outcome exact = run(random.script, random.platform, {{"tolerance", "0"}});
    const Outcome batched = run(random.script, random.platform, {{"tolerance", "1%"}}); // the default at 200 ranks
    CHECK(exact.time == near(reference.time, 1e-3)); // SimGrid rounds each message to whole bytes
    CHECK(batched.time == near(reference.time, 0.01));
    CHECK(batched.bytes == reference.bytes);
    CHECK(batched.links.front().utilisation <= 1);
    batched_solves += batched.solves;
    exact_solves += exact.solves;
  }
  CHECK(batched_solves < exact_solves / 2);
}

} // namespace fabricast::test
