#include <numeric>
#include <random>

#include "platforms/platform.hpp"
#include "tests/support.hpp"
#include "tools/report/link_maps.hpp"
#include "tools/report/timeline.hpp"

namespace fabricast::test {
namespace {

using report::ByPhase;

/// Every rank goes through `steps` spans of random phase and length. Returns each rank's time in each phase.
template <class Gatherer>
std::vector<ByPhase<Seconds>> feed(Gatherer& gatherer, Rank ranks, int steps) {
  std::mt19937 random(7);
  std::vector<ByPhase<Seconds>> totals(ranks);
  std::vector<Seconds> clocks(ranks);
  for (int step = 0; step < steps; ++step) {
    for (Rank rank = 0; rank < ranks; ++rank) {
      const Seconds length = 1e-6 * static_cast<double>(1 + random() % 100);
      const std::size_t phase = random() % phase_count;
      gatherer.add({rank, 0, clocks[rank], clocks[rank] + length, static_cast<Phase>(phase)});
      clocks[rank] += length;
      totals[rank][phase] += length;
    }
  }
  return totals;
}

Seconds network_time(const ByPhase<Seconds>& times) {
  return times[static_cast<std::size_t>(Phase::network)];
}

} // namespace

TEST_CASE("a full timeline drops ranks and then joins pieces, and each rank that it keeps has its whole time") {
  constexpr std::size_t most_pieces = 5000;
  report::Timeline timeline(500, 1, most_pieces);
  const auto totals = feed(timeline, 500, 400);
  CHECK(timeline.stride() == 9);
  std::size_t pieces = 0;
  for (const report::Timeline::Row& row : timeline.rows()) {
    pieces += row.pieces.size();
    Seconds sum = 0;
    for (const report::Timeline::Piece& piece : row.pieces) {
      sum += piece.seconds[static_cast<std::size_t>(Phase::network)];
    }
    CHECK(sum == near(network_time(totals[row.rank]), 1e-5));
  }
  CHECK(pieces <= most_pieces);
  CHECK(pieces > most_pieces / 3);
}

TEST_CASE("the profile keeps the time of all ranks as its bins widen") {
  report::Profile profile;
  const auto totals = feed(profile, 20, 1000);
  const auto sum = [](const auto& all) {
    return std::transform_reduce(all.begin(), all.end(), 0.0, std::plus(), network_time);
  };
  CHECK(sum(profile.bins()) == near(sum(totals), 1e-9));
  const ByPhase<Seconds> early = profile.bins().at(301);
  CHECK(std::reduce(early.begin(), early.end()) == near(20 * profile.width(), 1e-9));
  CHECK(profile.bins().size() >= 1024);
  CHECK(profile.bins().size() <= 2048);
}

TEST_CASE("a shortened path keeps its causes, its ends and its long stretches") {
  std::vector<Stretch> path;
  for (int step = 0; step < 1000; ++step) {
    const Seconds start = path.empty() ? 0 : path.back().end;
    path.push_back({step, step + 1, start, start + (step == 500 ? 400 : 1)});
    path.back().times[Cause::nic] = path.back().end - start;
  }
  const std::vector<Stretch> kept = report::shortened(path, 50);
  CHECK(kept.size() <= 50);
  CHECK(kept.back().to == 1000);
  CHECK(std::ranges::find(kept, 500, &Stretch::from)->steps == 1);
  CHECK(std::transform_reduce(kept.begin(), kept.end(), 0.0, std::plus(),
                              [](const Stretch& stretch) { return stretch.times[Cause::nic]; }) == 1399);
}

TEST_CASE("the maps show the load on every link of a route, on every kind of fabric") {
  for (const char* setting :
       {"fabric.topology=fat-tree", "fabric.routing=adaptive", "fabric.topology=torus", "fabric.topology=dragonfly"}) {
    CAPTURE(setting);
    const Options options{{{"nodes", "12"}, {"ranks-per-node", "1"}}};
    const auto platform = open_platform(options, {setting, "fabric.nodes-per-leaf=2"});
    const PlacedJob placed = platform->place(options, {});
    const Allocation& allocation = *placed.allocation;
    std::vector<LinkId> route;
    allocation.append_route(allocation.seats[0].endpoint, allocation.seats[11].endpoint, route);
    for (const LinkId id : route) {
      const report::LinkMaps maps = report::map_links(allocation, {{allocation.link_name(id), {}, 100, 1e9, 0.5}});
      const auto shows_it = [&](const report::Wire& wire) {
        return (wire.forward.bytes == 100 ? wire.forward : wire.backward).name == allocation.link_name(id) &&
               wire.forward.bytes + wire.backward.bytes >= 100;
      };
      const bool is_outside = allocation.links[id].kind == Cause::fabric;
      CHECK(std::ranges::any_of((is_outside ? maps.fabric : maps.nodes.at(0)).wires, shows_it));
    }
  }
}

} // namespace fabricast::test
