#include <numeric>
#include <random>

#include "tests/sim/rig.hpp"

namespace fabricast::test {
namespace {

/// Two nodes 2 us and 10 GB/s apart, under a library with round numbers.
Tree with_costs() {
  Tree platform({});
  platform.library_settings = {{"mpi.send-overhead", "0.3us"},    {"mpi.receive-overhead", "0.1us"},
                               {"mpi.eager-limit", "15kB"},       {"mpi.buffered-eager-limit", "10kB"},
                               {"mpi.eager-copy-rate", "20GB/s"}, {"mpi.handshake-latencies", "2"}};
  return platform;
}

Script one_message(Bytes bytes, Seconds receiver_late_by = 0) {
  Script script(2);
  script.add(0, {op::Send{1, bytes}, op::Wait{}, op::Mark{}});
  script.add(1, {op::Delay{receiver_late_by}, op::Receive{0}, op::Wait{}});
  return script;
}

} // namespace

TEST_CASE("an eager message is copied at both ends, and its sender does not wait") {
  const Outcome outcome = run(one_message(10'000), with_costs());
  CHECK(outcome.mark_time == near(0.3e-6 + 0.5e-6));
  CHECK(outcome.time == near(0.8e-6 + 2e-6 + 1e-6 + 0.6e-6, 1e-6));
  CHECK(outcome.critical_path[Cause::overhead] == near(1.4e-6, 1e-6));
  CHECK(run(one_message(10'000, 1e-3), with_costs()).time == near(1e-3 + 0.6e-6));
}

TEST_CASE("past the library's buffer, an eager sender waits for its data to leave, but not for the receiver") {
  CHECK(run(one_message(12'000, 1e-3), with_costs()).mark_time == near(0.3e-6 + 0.6e-6 + 1.2e-6));
}

TEST_CASE("a larger message waits for its receive and a handshake") {
  CHECK(run(one_message(20'000), with_costs()).time == near(0.3e-6 + 3 * 2e-6 + 2e-6 + 0.1e-6, 1e-6));
  const Outcome late = run(one_message(20'000, 1e-3), with_costs());
  CHECK(late.mark_time == near(1e-3 + 2 * 2e-6 + 2e-6));
  CHECK(late.critical_path[Cause::compute] == near(1e-3));
  CHECK(late.phases.waiting == near(0.5e-3, 1e-3)); // the sender's, averaged over two ranks
}

TEST_CASE("small messages are held to the NIC's message rate") {
  constexpr int count = 1000;
  Tree platform({});
  platform.endpoints[0].message_cost_bytes = 1e10 / 1e7; // ten million a second
  Script script(2);
  for (int i = 0; i < count; ++i) {
    script.add(0, {op::Send{1, 1}}).add(1, {op::Receive{0}});
  }
  CHECK(run(script.add(1, {op::Wait{}}), platform).time == near(2e-6 + count / 1e7, 0.002));
}

TEST_CASE("messages match by tag, and in order within a tag") {
  Script script(2);
  script.add(0, {op::Send{1, 1'000'000, 7}, op::Send{1, 2'000'000, 7}, op::Send{1, 4'000'000, 7},
                 op::Send{1, 8'000'000, 9}, op::Wait{}});
  script.add(1, {op::Delay{1}, op::Receive{0, 9}, op::Wait{}, op::Receive{0, 7}, op::Wait{}, op::Receive{0, 7},
                 op::Wait{}, op::Mark{}, op::Receive{0, 7}, op::Wait{}});
  CHECK(run(script, Tree({})).mark_time == near(1 + 3 * 2e-6 + 11e-4));
}

TEST_CASE("wait-any takes messages as they come") {
  Script script(3);
  script.add(0, {op::Receive{1, 0, 0, true}, op::Receive{2, 0, 0, true}, op::WaitAny{}, op::Mark{}, op::WaitAny{}});
  script.add(1, {op::Delay{2}, op::Send{0, 0}}).add(2, {op::Delay{1}, op::Send{0, 0}});
  const Outcome outcome = run(script, Tree({.nodes = 3}));
  CHECK(outcome.mark_time == near(1 + 2e-6));
  CHECK(outcome.time == near(2 + 2e-6));
}

TEST_CASE("a wildcard takes the message that was sent first, among the tags that it allows") {
  Script script(4);
  script.uses_wildcards = true;
  const op::Receive any_even{.from = any_rank, .tag_mask = 1};
  script.add(0, {any_even, op::Wait{}, op::Mark{}, any_even, op::Receive{3, 1}, op::Wait{}});
  script.add(1, {op::Delay{3}, op::Send{0, 0, 2}});
  script.add(2, {op::Delay{2}, op::Send{0, 0, 4}});
  script.add(3, {op::Delay{1}, op::Send{0, 0, 1}});
  CHECK(run(script, Tree({.nodes = 4})).mark_time == near(2 + 2e-6));
}

TEST_CASE("repeated rounds take what they would one by one") {
  constexpr int ranks = 8;
  constexpr std::uint16_t rounds = 100;
  for (const Bytes bytes : {1000, 50'000}) {
    Tree platform({.nodes = ranks});
    platform.library_settings = with_costs().library_settings;
    Script folded(ranks);
    Script expanded(ranks);
    for (Rank rank = 0; rank < ranks; ++rank) {
      for (int step = 0; step < 3 * rounds; ++step) {
        const Rank peer = rank ^ 1 << step % 3;
        expanded.add(rank, {op::Receive{peer}, op::Send{peer, bytes}, op::Wait{}});
        if (step < 3) {
          folded.add(rank, {op::Receive{peer}, op::Send{.to = peer, .bytes = bytes, .repeats = rounds}, op::Wait{}});
        }
      }
    }
    const Outcome shortcut = run(folded, platform);
    const Outcome whole = run(expanded, platform);
    CHECK(shortcut.time == near(whole.time, 1e-3));
    CHECK(shortcut.messages == whole.messages);
    CHECK(shortcut.bytes == whole.bytes);
  }
}

TEST_CASE("a second lane hides a transfer behind compute") {
  for (const Seconds compute : {1e-3, 3e-3}) {
    Script script(2, 2);
    script.add(0, {op::Send{1, 20'000'000}, op::Wait{}});
    script.add(1, {op::Delay{compute}, op::Await{}}).add(1, {op::Receive{0}, op::Wait{}, op::Signal{}}, 1);
    const Outcome outcome = run(script, Tree({}));
    CHECK(outcome.time == near(std::max(compute, 2e-3 + 2e-6)));
    CHECK(outcome.critical_path[Cause::nic] == near(compute < 2e-3 ? 2e-3 : 0));
  }
}

TEST_CASE("compute is a roofline") {
  const Processor processor{.vector_peak = {1e9},
                            .matrix_peak = {8e9},
                            .memory_bandwidth = 1e9,
                            .gemm_efficiency = 0.5,
                            .gemm_half_side = 100};
  CHECK(processor.time_of({.flops = 2e9, .memory_bytes = 1e9}) == near(2));
  CHECK(processor.time_of({.flops = 2e9, .memory_bytes = 3e9}) == near(3));
  CHECK(processor.time_of({.kind = KernelKind::gemm, .flops = 2e9, .shortest_side = 100}) == near(1));
}

TEST_CASE("links carry the bytes of the messages routed over them, and noise follows the seed") {
  Tree platform({.nodes = 12, .ranks_per_node = 3, .nodes_per_leaf = 4, .spines = 2});
  platform.noise = {0.2, 4e-6};
  Script script(platform.ranks());
  std::map<std::string, Bytes> expected;
  std::mt19937 random(1);
  for (int message = 0; message < 20'000; ++message) {
    const auto from = static_cast<Rank>(random() % platform.ranks());
    const auto to = static_cast<Rank>(random() % platform.ranks());
    const auto tag = static_cast<std::int32_t>(random() % 16);
    const auto bytes = static_cast<Bytes>(random() % 100'000);
    script.add(from, {op::Delay{1e-7}, op::Send{to, bytes, tag}}).add(to, {op::Receive{from, tag}});
    std::vector<LinkId> route;
    platform.append_route(from / 3, to / 3, route);
    for (const LinkId link : route) {
      expected[platform.link_name(link)] += bytes;
    }
  }
  for (Rank rank = 0; rank < platform.ranks(); ++rank) {
    script.add(rank, {op::Wait{}});
  }

  const Outcome outcome = run(script, platform);
  CHECK(outcome.links.size() == expected.size());
  for (const LinkLoad& link : outcome.links) {
    CHECK(link.bytes == expected[link.name]);
    CHECK(link.utilisation <= 1);
  }
  const auto& causes = outcome.critical_path.seconds;
  CHECK(std::accumulate(causes.begin(), causes.end(), 0.0) == near(outcome.time));
  CHECK(outcome.critical_path[Cause::overhead] == 0); // all of it is accounted for
  CHECK(run(script, platform).time == outcome.time);
  CHECK(run(script, platform, {{"seed", "2"}}).time != outcome.time);
}

TEST_CASE("a job with more pairs of nodes than the paths that are kept loses no bytes and no time") {
  constexpr int nodes = 256;
  const op::Collective exchange{.kind = CollectiveKind::alltoall, .bytes = 100'000, .algorithm = "pairwise"};
  const Outcome outcome = run(Script(nodes).add_to_all(exchange), Tree({.nodes = nodes, .nodes_per_leaf = nodes}));
  CHECK(outcome.time == near((nodes - 1) * (2e-6 + 10e-6), 1e-6));
  CHECK(outcome.links.size() == 2 * nodes);
  CHECK(outcome.links.front().bytes == (nodes - 1) * exchange.bytes);
  CHECK(outcome.links.back().bytes == (nodes - 1) * exchange.bytes);
}

TEST_CASE("a deadlock or a lost message is refused, with the ranks named") {
  Script deadlock(2);
  deadlock.add(0, {op::Receive{1, 5}, op::Wait{}}).add(1, {op::Receive{0}, op::Wait{}});
  CHECK_MENTIONS(refusal([&] { run(deadlock, Tree({})); }), "rank 0 expects a message from rank 1 with tag 5");
  Script lost(2);
  CHECK_MENTIONS(refusal([&] { run(lost.add(0, {op::Send{1, 8}}), Tree({})); }), "nothing receives it");
}

} // namespace fabricast::test
