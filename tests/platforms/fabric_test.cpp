#include "tests/platforms/fabrics.hpp"

namespace fabricast::test {
namespace {

TEST_CASE("No shift collides on a non-blocking tree with static routing") {
  for (const int nics : {1, 2, 4}) {
    for (const char* levels : {"fabric.levels=2", "fabric.levels=3"}) {
      const Job job = one_rank_per_nic(36, nics, {levels, "fabric.nodes-per-leaf=3", "fabric.leaves-per-pod=4"});
      for (Rank shift = 1; shift < job->ranks(); ++shift) {
        CHECK(slowdown(job, shift) < 1 + 1e-9);
      }
    }
  }
}

TEST_CASE("A taper costs what arithmetic says, and nothing to a lone flow") {
  for (const double taper : {1.5, 2.0, 4.0, 5.0, 7.3}) {
    for (const char* routing : {"fabric.routing=static", "fabric.routing=adaptive"}) {
      const Job job =
          one_rank_per_nic(72, 1, {routing, "fabric.nodes-per-leaf=18", fmt::format("fabric.taper={}", taper)});
      CHECK(slowdown(job, 23) == near(taper));
      CHECK(job.rate(0, 71) == near(cable));
    }
  }
  CHECK(one_rank_per_nic(8, 1, {"fabric.nodes-per-leaf=2", "fabric.taper=4"}).rate(0, 7) == near(cable / 2));
}

TEST_CASE("Tapers multiply over three levels") {
  const Job job = one_rank_per_nic(60, 2,
                                   {"fabric.levels=3", "fabric.nodes-per-leaf=4", "fabric.leaves-per-pod=5",
                                    "fabric.taper=2", "fabric.pod-taper=1.5"});
  CHECK(slowdown(job, 40) == near(3));
}

TEST_CASE("A route climbs only as far as it must") {
  const Job job = one_rank_per_nic(8, 1, {"fabric.levels=3", "fabric.nodes-per-leaf=2", "fabric.leaves-per-pod=2"});
  CHECK(job.latency(0, 2) - job.latency(0, 1) == near(2 * 120e-9));
  CHECK(job.link_names(0, 7) == Words{"node-0.cpu0.memory-read", "node-0.nic0.out", "node.leaf0.up1", "node.pod0.up3",
                                      "node.pod1.down3", "node.leaf3.down1", "node-7.nic0.in",
                                      "node-7.cpu0.memory-write"});
  CHECK(one_rank_per_nic(100, 1, {"fabric.levels=1"}).route(0, 99).size() == 4);
}

TEST_CASE("Routes cross from one fabric to another") {
  const auto sdumont = open_platform({{{"platform", "sdumont"}}}, {});
  const RouteSummary route = sdumont->route({}, "B710-20", "x1120-gpu-3.gpu2");
  CHECK(route.from == "b710-20.cpu0");
  CHECK(route.path_class == PathClass::network);
  CHECK(std::ranges::count(route.hops, "fdr.bridge.up", &Hop::name) == 1);
  CHECK(std::ranges::count(route.hops, "edr.bridge.down", &Hop::name) == 1);
  CHECK(sdumont->route({{{"class", "B715"}}}, "gpu0", "7.gpu1").to == "b715-7.gpu1");
  CHECK_MENTIONS(refusal([&] { sdumont->route({}, "b710-504", "0"); }), "b710-0 to b710-503");
  CHECK_MENTIONS(refusal([&] { sdumont->route({}, "b711-5", "0"); }), "did you mean 'b710-5'");
}

TEST_CASE("Links exist only for the job's nodes and their switches") {
  CHECK(place({{"platform", "phoenix"}, {"nodes", "2"}})->links.size() == 2 * 9);
  CHECK(place({{"platform", "phoenix"}, {"nodes", "41"}})->links.size() == 41 * 9 + 2 * 2 * 40);
}

} // namespace
} // namespace fabricast::test
