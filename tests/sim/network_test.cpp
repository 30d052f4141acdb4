#include "tests/sim/rig.hpp"

namespace fabricast::test {
namespace {

constexpr Bytes megabyte = 1'000'000; // 100 us on the rig's cable

Script& transfer(Script& script, Rank from, Rank to, Bytes bytes) {
  return script.add(from, {op::Send{to, bytes}}).add(to, {op::Receive{from}});
}

Script& wait_everywhere(Script& script) {
  for (Rank rank = 0; rank < script.ranks(); ++rank) {
    script.add(rank, {op::Wait{}});
  }
  return script;
}

} // namespace

TEST_CASE("a lone message takes latency plus size over bandwidth") {
  for_each_solver([](const Settings& solver) {
    for (const Bytes bytes : {Bytes{0}, Bytes{8}, megabyte, 100'000 * megabyte}) {
      Script script(16);
      const Outcome outcome = run(wait_everywhere(transfer(script, 0, 15, bytes)), Tree({.nodes = 16}), solver);
      CHECK(outcome.time == near(4e-6 + bytes / 1e10, 1e-6));
      CHECK(outcome.critical_path[Cause::latency] == near(4e-6));
      CHECK(outcome.critical_path[Cause::fabric] == 0);
      CHECK(outcome.critical_path[Cause::overhead] < 1e-12);
      CHECK(outcome.messages == 1);
      CHECK(outcome.bytes == bytes);
    }
  });
}

TEST_CASE("a short flow halves a long one's rate only while it lasts") {
  for_each_solver([](const Settings& solver) {
    Script script(3);
    transfer(transfer(script, 0, 2, megabyte), 1, 2, 3 * megabyte);
    wait_everywhere(script).add(0, {op::Mark{}});
    const Outcome outcome = run(script, Tree({.nodes = 3}), solver);
    CHECK(outcome.mark_time == near(202e-6, 1e-5));
    CHECK(outcome.time == near(402e-6, 1e-6));
  });
}

TEST_CASE("a flow takes what its neighbour, held back elsewhere, cannot use") {
  for_each_solver([](const Settings& solver) {
    Script script(5);
    for (const Rank from : {0, 1, 2}) {
      transfer(script, from, 3, 10 * megabyte);
    }
    transfer(script, 0, 4, 10 * megabyte);
    wait_everywhere(script).add(4, {op::Mark{}});
    CHECK(run(script, Tree({.nodes = 5}), solver).mark_time == near(2e-6 + 1e-3 * 3 / 2, 0.01));
  });
}

TEST_CASE("a flow limit holds each flow, and the link holds their sum") {
  for_each_solver([](const Settings& solver) {
    for (const int pairs : {1, 4, 8}) {
      Script script(16);
      for (int pair = 0; pair < pairs; ++pair) {
        transfer(script, pair, 8 + pair, megabyte);
      }
      const Outcome outcome =
          run(wait_everywhere(script), Tree({.nodes = 1, .ranks_per_node = 16, .core_copy = 1e10}), solver);
      CHECK(outcome.time == near(0.25e-6 + std::max(1.0, pairs / 4.0) * 1e-4, 1e-6));
    }
  });
}

TEST_CASE("a 4:1 taper makes an exchange between leaves four times as long, and is blamed") {
  for_each_solver([](const Settings& solver) {
    Script script(16);
    for (Rank rank = 0; rank < 16; ++rank) {
      transfer(script, rank, (rank + 8) % 16, megabyte);
    }
    wait_everywhere(script);
    CHECK(run(script, Tree({.nodes = 16}), solver).time == near(104e-6, 1e-6));
    const Outcome tapered = run(script, Tree({.nodes = 16, .spines = 2}), solver);
    CHECK(tapered.time == near(404e-6, 1e-6));
    CHECK(tapered.critical_path[Cause::fabric] == near(400e-6, 1e-6));
    CHECK(tapered.links.front().kind == Cause::fabric);
  });
}

TEST_CASE("a link that is too narrow by less than the tolerance still carries no more than its bandwidth") {
  Script script(16);
  for (Rank rank = 0; rank < 8; ++rank) {
    transfer(script, rank, rank + 8, megabyte);
  }
  Tree tree({.nodes = 16, .spines = 1});
  for (Link& link : tree.links) {
    link.bandwidth *= link.kind == Cause::fabric ? 8 * 0.85 : 1;
  }
  CHECK(run(wait_everywhere(script), tree, {{"tolerance", "20%"}}).time == near(100e-6 / 0.85 + 4e-6, 0.005));
}

TEST_CASE("small messages that are long gone cause no more solves") {
  Script script(24);
  for (Rank from = 0; from < 24; ++from) {
    for (int peer = 1; peer <= 1 + from % 5; ++peer) {
      const Rank to = (from + 7 * peer) % 24;
      transfer(transfer(script, from, to, (100 + from + peer) * megabyte), from, to, 8);
    }
  }
  const Outcome outcome = run(wait_everywhere(script), Tree({.nodes = 24, .spines = 3}), {{"tolerance", "20%"}});
  CHECK(outcome.solves < 20 * outcome.messages);
}

TEST_CASE("a link that begins to matter takes in the flows that already cross it") {
  for_each_solver([](const Settings& solver) {
    // Alone, the first transfer cannot fill the one uplink, which is no narrower than its NIC.
    Script script(16);
    transfer(script, 0, 8, 2 * megabyte).add(1, {op::Delay{1e-4}});
    wait_everywhere(transfer(script, 1, 9, 2 * megabyte)).add(0, {op::Mark{}});
    const Outcome outcome = run(script, Tree({.nodes = 16, .spines = 1}), solver);
    CHECK(outcome.mark_time == near(304e-6, 2e-4));
    CHECK(outcome.time == near(404e-6, 2e-4));
  });
}

TEST_CASE("links keep their bytes when paths are forgotten") {
  constexpr Rank ranks = 128; // far more pairs than are kept
  Script script(ranks);
  script.add_to_all({.kind = CollectiveKind::alltoall, .bytes = 1000, .algorithm = "pairwise"});
  const Outcome outcome = run(script, Tree({.nodes = ranks, .spines = 1}));
  CHECK(outcome.links.front().bytes == 8 * (ranks - 8) * 1000);
}

TEST_CASE("microsecond ping-pongs stay exact beside a transfer of a second on the same links") {
  constexpr int trips = 50;
  constexpr Bytes small = 1000;
  Script script(4);
  script.add(0, {op::Send{2, 10'000 * megabyte}, op::Wait{}}).add(2, {op::Receive{0}, op::Wait{}});
  for (int trip = 0; trip < trips; ++trip) {
    script.add(1, {op::Send{3, small}, op::Receive{3}, op::Wait{}});
    script.add(3, {op::Receive{1}, op::Wait{}, op::Send{1, small}});
  }
  const Outcome outcome = run(script.add(1, {op::Mark{}}), Tree({.nodes = 2, .ranks_per_node = 2}));
  CHECK(outcome.mark_time == near(trips * (4e-6 + small / 5e9 + small / 1e10), 1e-6));
  CHECK(outcome.time == near(1 + 2e-6 + trips * small / 1e10));
}

} // namespace fabricast::test
