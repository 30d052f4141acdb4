#include <algorithm>
#include <bit>
#include <cmath>

#include "sim/collectives/algorithms.hpp"
#include "sim/library/selector.hpp"
#include "tests/sim/rig.hpp"

namespace fabricast::test {
namespace {

constexpr Bytes buffer_bytes = Bytes{5'040'000} * 16; // cuts evenly into up to ten pieces, or sixteen
constexpr Seconds buffer_time = buffer_bytes / 1e10;
constexpr Seconds latency = 2e-6;

Outcome run_collective(int ranks, const op::Collective& collective) {
  return run(Script(ranks).add_to_all(collective), Tree({.nodes = ranks, .nodes_per_leaf = ranks}));
}

Outcome run_collective(int ranks, CollectiveKind kind, std::string_view algorithm) {
  return run_collective(ranks, {.kind = kind, .bytes = buffer_bytes, .algorithm = algorithm});
}

/// The bytes that reached a rank of `run_collective`.
Bytes received_by(const Outcome& outcome, Rank rank) {
  const auto load = std::ranges::find(outcome.links, std::to_string(3 * rank + 1), &LinkLoad::name);
  return load == outcome.links.end() ? 0 : load->bytes;
}

std::string choice(const std::string& library, CollectiveKind kind, int ranks, Bytes bytes) {
  const Tree platform({});
  const Library chooser(library, platform);
  Selector selector(chooser, platform, std::nullopt);
  return std::string(selector.select(kind, {.size = ranks, .bytes = bytes, .selector = &selector}).name);
}

} // namespace

TEST_CASE("every algorithm ends, and brings each rank at least what it must learn") {
  using enum CollectiveKind;
  for (std::size_t index = 0; index < collective_names.size(); ++index) {
    const auto kind = static_cast<CollectiveKind>(index);
    for (const Algorithm& algorithm : algorithms_for(kind)) {
      for (const int ranks : {2, 3, 5, 6, 7, 8, 10, 16}) {
        INFO(name_of(kind), " by ", algorithm.name, " on ", ranks);
        const bool from_root = kind == bcast || kind == scatter || kind == scatterv;
        const bool to_root = kind == reduce || kind == gather || kind == gatherv;
        const int root = from_root || to_root ? ranks / 2 : 0;
        const Bytes bytes = kind == CollectiveKind::barrier ? 0 : buffer_bytes;
        const Outcome outcome =
            run_collective(ranks, {.kind = kind, .root = root, .bytes = bytes, .algorithm = algorithm.name});
        CHECK(outcome.messages >= ranks - 1);
        for (Rank rank = 0; rank < ranks; ++rank) {
          const bool learns = to_root ? rank == root : (!from_root && kind != scan) || rank != root;
          const Bytes blocks = kind >= allgather || kind == gather || kind == gatherv ? ranks - 1 : 1;
          CHECK(received_by(outcome, rank) >= (learns ? blocks * bytes : 0));
        }
      }
    }
  }
}

TEST_CASE("algorithms take their textbook times") {
  using enum CollectiveKind;
  CHECK(run_collective(8, bcast, "binomial").time == near(3 * latency + 3 * buffer_time + 3 * buffer_time, 1e-3));
  CHECK(run_collective(8, bcast, "chain").time == near(7 * (latency + buffer_time), 1e-6));
  CHECK(run_collective(8, bcast, "scatter-ring").time == near(10 * latency + 2 * buffer_time * 7 / 8, 1e-4));
  CHECK(run_collective(8, allreduce, "recursive-doubling").time == near(3 * (latency + buffer_time), 1e-6));
  CHECK(run_collective(8, allreduce, "rabenseifner").time == near(6 * latency + 2 * buffer_time * 7 / 8, 1e-6));
  CHECK(run_collective(7, allreduce, "ring").time == near(12 * (latency + buffer_time / 7), 1e-6));
  CHECK(run_collective(7, alltoall, "pairwise").time == near(6 * (latency + buffer_time), 1e-6));
  CHECK(run_collective(7, alltoall, "linear").time == near(latency + 6 * buffer_time, 1e-4));
  CHECK(run_collective(8, alltoall, "bruck").time == near(3 * (latency + 4 * buffer_time), 1e-6));
  CHECK(run_collective(6, allgather, "bruck").time == near(3 * latency + 5 * buffer_time, 1e-6));
  CHECK(run_collective(9, {.kind = barrier, .algorithm = "dissemination"}).time == near(4 * latency));
}

TEST_CASE("a pipelined ring costs one message a hop, and what its chunks would cost one by one") {
  constexpr int ranks = 6;
  constexpr int chunks = 40;
  constexpr Bytes chunk_bytes = buffer_bytes / chunks;
  for (const int slow_node : {0, 3}) {
    Tree platform({.nodes = ranks});
    platform.links[std::size_t{3} * slow_node].bandwidth /= 4;
    Script expanded(ranks, 2);
    for (Rank rank = 0; rank < ranks; ++rank) {
      for (int chunk = 0; chunk < chunks; ++chunk) {
        if (rank > 0) {
          expanded.add(rank, {op::Receive{rank - 1}, op::Wait{}});
        }
        expanded.add(rank, {op::Signal{}});
        if (rank < ranks - 1) {
          expanded.add(rank, {op::Await{}, op::Send{rank + 1, chunk_bytes}, op::Wait{}}, 1);
        }
      }
    }
    const Outcome pipelined = run(
        Script(ranks).add_to_all(
            {.kind = CollectiveKind::bcast, .bytes = buffer_bytes, .algorithm = "ring", .chunk_bytes = chunk_bytes}),
        platform);
    CHECK(pipelined.messages == ranks - 1);
    CHECK(pipelined.time == near(run(expanded, platform).time, 0.01));
  }
}

TEST_CASE("libraries switch algorithms at their thresholds") {
  using enum CollectiveKind;
  CHECK(choice("openmpi", alltoall, 64, 1023) == "bruck");
  CHECK(choice("openmpi", alltoall, 64, 1024) == "linear");
  CHECK(choice("openmpi", alltoall, 64, 262144) == "pairwise");
  CHECK(choice("openmpi", alltoallv, 63, 0) == "linear");
  CHECK(choice("openmpi", alltoallv, 64, 0) == "pairwise");
  CHECK(choice("openmpi", allgather, 12, 8) == "bruck");
  CHECK(choice("openmpi", allreduce, 60, 128) == "linear");
  CHECK(choice("mpich", allreduce, 60, 128) == "recursive-doubling");
  CHECK(choice("mpich", alltoall, 8, 256) == "bruck");
  CHECK(choice("mpich", alltoall, 8, 257) == "scattered");
  CHECK(choice("mpich", alltoall, 8, 32769) == "pairwise-xor");
  CHECK(choice("mpich", alltoall, 9, 32769) == "pairwise");
  CHECK(choice("mpich", allgather, 10, 8191) == "bruck");
  CHECK(choice("mpich", allgather, 10, 8192) == "ring");
}

TEST_CASE("every threshold in every table separates the two algorithms that it names") {
  const Tree platform({});
  for (const std::string name : {"openmpi", "mpich"}) {
    const Library library(name, platform);
    for (std::size_t kind = 0; kind < library.rules.size(); ++kind) {
      for (const Library::Rule& rule : library.rules[kind]) {
        const std::int64_t most = std::min<std::int64_t>(rule.ranks_below - 1, 8191);
        const auto ranks = static_cast<int>(rule.only_powers_of_two ? std::bit_floor<std::uint64_t>(most) : most);
        for (std::size_t pick = 0; pick + 1 < rule.picks.size() && !rule.only_two_levels; ++pick) {
          const double bound = rule.picks[pick].bytes_below / (rule.counts_all_ranks ? ranks : 1);
          for (const int side : {0, 1}) {
            const Bytes bytes = static_cast<Bytes>(std::ceil(bound)) - 1 + side;
            const Algorithm& named = *rule.picks[pick + side].algorithm;
            const bool is_reachable = bound >= 1; // else no block is that small on so many ranks
            INFO(name, " ", collective_names[kind], " on ", ranks, " ranks, ", bytes, " bytes");
            if (named.stand_in == nullptr && is_reachable) {
              CHECK(choice(name, static_cast<CollectiveKind>(kind), ranks, bytes) == named.name);
            }
          }
        }
      }
    }
  }
}

TEST_CASE("unequal blocks travel at their own sizes") {
  const std::vector<std::int64_t> counts = {1, 20, 300, 4000, 50'000, 600'000};
  const Bytes total = 654'321;
  for (const Algorithm& algorithm : algorithms_for(CollectiveKind::allgatherv)) {
    INFO(algorithm.name);
    const Outcome outcome =
        run_collective(6, {.kind = CollectiveKind::allgatherv, .received = {counts}, .algorithm = algorithm.name});
    for (Rank rank = 0; rank < 6; ++rank) {
      const Bytes wanted = total - counts[rank];
      CHECK((algorithm.name == "gather-bcast" ? received_by(outcome, rank) >= wanted
                                              : received_by(outcome, rank) == wanted));
    }
  }
  CHECK(run_collective(6, {.kind = CollectiveKind::scatterv, .sent = {counts}}).bytes == total - counts[0]);
  CHECK(run_collective(6, {.kind = CollectiveKind::reduce_scatter, .received = {counts}, .algorithm = "ring"}).bytes ==
        5 * total);
}

TEST_CASE("an algorithm can be forced, and the outcome names it") {
  Script script(4);
  script.add_to_all({.kind = CollectiveKind::alltoall, .bytes = 8});
  const Tree platform({.nodes = 4});
  CHECK(run(script, platform).algorithms.at(0).algorithm == "linear");
  CHECK(run(script, platform, {{"algorithm", "Bruck"}}).algorithms.at(0).algorithm == "bruck");
  CHECK_MENTIONS(refusal([&] { run(script, platform, {{"algorithm", "pairwize"}}); }), "did you mean 'pairwise'");
  CHECK_MENTIONS(refusal([&] { run(script, platform, {{"algorithm", "binomial"}}); }), "alltoall algorithm");
  CHECK_MENTIONS(refusal([&] { run(script, platform, {{"library", "nccl"}}); }), "only on GPUs");
}

} // namespace fabricast::test
