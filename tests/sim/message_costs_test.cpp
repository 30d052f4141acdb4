#include "tests/sim/rig.hpp"

// Each cost alone, against its closed form, on nodes that are 2 us and 10 GB/s apart.

namespace fabricast::test {
namespace {

/// How much longer the script takes with these library values than without.
Seconds added_by(const Settings& settings, const Script& script, const Tree::Shape& shape) {
  Tree platform(shape);
  const Seconds plain = run(script, platform).time;
  platform.library_settings = settings;
  return run(script, platform).time - plain;
}

Script one_message(Bytes bytes) {
  Script script(2);
  script.add(0, {op::Send{1, bytes}, op::Wait{}}).add(1, {op::Receive{0}, op::Wait{}});
  return script;
}

const Tree::Shape one_node{.nodes = 1, .ranks_per_node = 2};

} // namespace

TEST_CASE("a message between nodes waits for its first packet, and no more") {
  const Settings packet{{"mpi.packet-latency", "1us"}};
  CHECK(added_by(packet, one_message(1024), {}) == near(0.25e-6, 1e-6));
  CHECK(added_by(packet, one_message(1'000'000), {}) == near(1e-6, 1e-6));
  CHECK(added_by(packet, one_message(1'000'000), one_node) == 0);
}

TEST_CASE("a handshake has an overhead only between nodes, and an eager message has none") {
  const Settings handshake{{"mpi.handshake-overhead", "3us"}};
  CHECK(added_by(handshake, one_message(1'000'000), {}) == near(3e-6, 1e-6));
  CHECK(added_by(handshake, one_message(1000), {}) == 0);
  CHECK(added_by(handshake, one_message(1'000'000), one_node) == 0);
}

TEST_CASE("a rank pays for each turn from one peer to another") {
  const auto sends_to = [](std::initializer_list<Rank> peers) {
    Script script(3);
    for (const Rank peer : peers) {
      script.add(0, {op::Send{peer, 0}}).add(peer, {op::Receive{0}, op::Wait{}});
    }
    return added_by({{"mpi.peer-overhead", "1us"}}, script, {.nodes = 3});
  };
  CHECK(sends_to({1, 1, 1, 1}) == 0);
  CHECK(sends_to({1, 1, 2, 2}) == near(1e-6));
  CHECK(sends_to({1, 2, 1, 2}) == near(3e-6));
}

TEST_CASE("Bruck's all-to-all packs and unpacks half of the blocks in each round") {
  Script script(8);
  script.add_to_all({.kind = CollectiveKind::alltoall, .bytes = 100'000, .algorithm = "bruck"});
  CHECK(added_by({{"mpi.block-overhead", "1us"}}, script, {.nodes = 8}) == near(3 * 4 * 1e-6, 1e-4));
  CHECK(added_by({{"mpi.eager-copy-rate", "1GB/s"}}, script, {.nodes = 8}) == near(3 * 4 * 2 * 1e-4, 1e-4));
}

TEST_CASE("a NIC fetches the connections that it cannot hold, in every sweep") {
  constexpr int peers = 8;
  constexpr int sweeps = 5;
  Script script(peers + 1);
  for (int message = 0; message < sweeps * peers; ++message) {
    const Rank peer = 1 + message % peers;
    script.add(0, {op::Send{peer, 1000}}).add(peer, {op::Receive{0}, op::Wait{}});
  }
  const auto time_holding = [&](std::size_t connections) {
    Tree platform({.nodes = peers + 1, .nodes_per_leaf = peers + 1});
    platform.connection_cache = {connections, 1e-6};
    return run(script, platform, {{"solver", "simgrid"}}).time;
  };
  CHECK(time_holding(peers) == near(2e-6 + sweeps * peers * 1e-7, 1e-4));
  CHECK(time_holding(3) == near(time_holding(peers) + sweeps * (peers - 3) * 1e-6, 1e-4));
}

TEST_CASE("a lane's messages hold up the lane with which it shares a core, unless that has to wait anyway") {
  const auto time_with = [](Seconds sender_late_by, bool shares_core) {
    Script script(2, 2);
    script.add(0, {op::Delay{sender_late_by}, op::Send{1, 10'000'000}, op::Wait{}});
    script.add(1, {op::Delay{5e-3}, op::Await{}});
    script.add(1, {op::Receive{0}, op::Wait{}, op::Signal{0, shares_core}}, 1);
    return run(script, Tree({})).time;
  };
  constexpr Seconds transfer = 1e-3 + 2e-6;
  CHECK(time_with(2e-3, false) == near(5e-3));
  CHECK(time_with(2e-3, true) == near(5e-3 + transfer, 1e-6));
  CHECK(time_with(9e-3, true) == near(9e-3 + transfer, 1e-6));
}

} // namespace fabricast::test
