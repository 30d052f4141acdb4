#include <numeric>

#include "tests/sim/rig.hpp"

namespace fabricast::test {
namespace {

struct Notes final : Watcher {
  std::map<Rank, std::vector<Span>> spans; // of lane 0
  std::vector<Stretch> path;
  Outcome outcome;
  Bytes bytes_sent = 0;

  Notes(const Program& program, const Allocation& allocation) {
    replay(program, allocation, {}, {.watcher_for = [this](const auto&...) { return this; }});
  }

  void span(const Span& span) override {
    if (span.lane == 0) {
      spans[span.rank].push_back(span);
    }
  }
  void message(Rank /*from*/, Rank /*to*/, Bytes bytes, int count) override { bytes_sent += bytes * count; }
  void finish(const Outcome& found, std::vector<Stretch> critical_path) override {
    outcome = found;
    path = std::move(critical_path);
  }

  Seconds mean_time_in(Phase phase) const {
    Seconds sum = 0;
    for (const auto& [rank, of_rank] : spans) {
      for (const Span& span : of_rank) {
        sum += span.phase == phase ? span.end - span.start : 0;
      }
    }
    return sum / static_cast<double>(spans.size());
  }
};

/// The path has no gap in time or among ranks, and its causes add up to the ledger's.
void check_path(const Notes& notes) {
  CauseTimes sum;
  Stretch before{.to = notes.path.front().from};
  bool is_joined = true;
  for (const Stretch& stretch : notes.path) {
    is_joined = is_joined && stretch.start == before.end && stretch.from == before.to;
    std::ranges::transform(sum.seconds, stretch.times.seconds, sum.seconds.begin(), std::plus());
    before = stretch;
  }
  CHECK(is_joined);
  CHECK(before.end == notes.outcome.time);
  for (std::size_t cause = 0; cause < cause_names.size(); ++cause) {
    CHECK(sum.seconds[cause] == near(notes.outcome.critical_path.seconds[cause], 1e-6));
  }
}

} // namespace

TEST_CASE("the critical path follows the late message, and leaves out work that nobody waited for") {
  Script script(4); // 2 us and 10 GB/s apart
  script.add(0, {op::Delay{1e-3}, op::Send{2, 10'000}, op::Wait{}});
  script.add(1, {op::Delay{3e-3}, op::Send{2, 10'000}, op::Wait{}});
  script.add(2, {op::Receive{0}, op::Receive{1}, op::Wait{}, op::Delay{2e-3}});
  script.add(3, {op::Delay{4e-3}});
  const Notes notes(script, Tree({.nodes = 4}));

  REQUIRE(notes.path.size() == 3);
  CHECK(notes.path[0].to == 1);
  CHECK(notes.path[0].times[Cause::compute] == near(3e-3));
  CHECK(notes.path[1].to == 2);
  CHECK(notes.path[1].times[Cause::latency] == near(2e-6));
  CHECK(notes.path[1].end == near(3e-3 + 3e-6));
  check_path(notes);

  const std::vector<Span>& receiver = notes.spans.at(2);
  REQUIRE(receiver.size() == 3);
  CHECK(receiver[0].phase == Phase::waiting);
  CHECK(receiver[1].phase == Phase::network);
  CHECK(receiver[1].start == near(3e-3, 1e-6));
  CHECK(receiver[2].phase == Phase::compute);
}

TEST_CASE("watching changes no result, and the spans add up to the phases") {
  Tree platform({.nodes = 12, .ranks_per_node = 2, .nodes_per_leaf = 4, .spines = 2});
  platform.literal = false;
  platform.noise = {0.2, 5e-6};
  Script script(24);
  for (Rank rank = 0; rank < 24; ++rank) {
    script.add(rank, {op::Delay{1e-5 * (rank % 5)}});
  }
  script.add_to_all({.kind = CollectiveKind::alltoall, .bytes = 100'000});
  script.add_to_all({.kind = CollectiveKind::allreduce, .bytes = 64});
  const Notes notes(script, platform);
  const Outcome plain = run(script, platform);

  CHECK(notes.outcome.time == plain.time);
  CHECK(notes.outcome.critical_path.seconds == plain.critical_path.seconds);
  CHECK(notes.outcome.links.size() == plain.links.size());
  CHECK(notes.bytes_sent >= plain.bytes);
  CHECK(notes.mean_time_in(Phase::compute) == near(plain.phases.compute, 1e-6));
  CHECK(notes.mean_time_in(Phase::network) == near(plain.phases.network, 1e-6));
  CHECK(notes.mean_time_in(Phase::waiting) == near(plain.phases.waiting, 1e-6));
  CHECK(std::ranges::count(notes.spans.at(7), CollectiveKind::allreduce, &Span::collective) > 0);
  check_path(notes);
}

TEST_CASE("a very long critical path is thinned, and keeps its sums") {
  constexpr int steps = 200'000;
  Script script(2);
  for (int step = 0; step < steps; ++step) {
    script.add(0, {op::Delay{1e-6}}).add(1, {op::Delay{2e-6}});
  }
  const Notes notes(script, Tree({}));
  CHECK(notes.path.size() > 5'000);
  CHECK(notes.path.size() < steps / 3);
  CHECK(notes.path.back().to == 1);
  CHECK(std::transform_reduce(notes.path.begin(), notes.path.end(), std::int64_t{0}, std::plus(),
                              [](const Stretch& stretch) { return stretch.steps; }) == steps);
  check_path(notes);
}

} // namespace fabricast::test
