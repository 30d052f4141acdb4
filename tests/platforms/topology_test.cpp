#include <cmath>

#include "tests/platforms/fabrics.hpp"

namespace fabricast::test {
namespace {

struct Hops {
  std::size_t most = 0;
  double mean = 0; // over all pairs, each rank with itself included
};

Hops hops_of(const Job& job) {
  Hops hops;
  for_each_pair(job, [&](Rank from, Rank to) {
    const std::size_t count = fabric_route(job, from, to).size();
    hops.most = std::max(hops.most, count);
    hops.mean += static_cast<double>(count) / job->ranks() / job->ranks();
  });
  return hops;
}

/// In cables: what the lower half of the ranks can send to the upper half, all to all at equal rates.
double bisection(const Job& job) {
  const Rank half = job->ranks() / 2;
  std::map<LinkId, int> flows;
  for (Rank pair = 0; pair < half * half; ++pair) {
    for (const LinkId link : fabric_route(job, pair / half, half + pair % half)) {
      ++flows[link];
    }
  }
  double least = unlimited;
  for (const auto& [link, count] : flows) {
    least = std::min(least, job->links[link].bandwidth / count);
  }
  return least * half * half / cable;
}

/// Names of the form A-to-B or A-to-B.2 lead from one to the next.
bool is_a_walk(const Words& names) {
  return std::ranges::adjacent_find(names, [](const std::string& one, const std::string& next) {
           return !(one.substr(one.find("-to-") + 4) + ".").starts_with(next.substr(0, next.find("-to-")) + ".");
         }) == names.end();
}

TEST_CASE("A torus has the diameter and mean distance of its rings") {
  for (const char* routing : {"fabric.routing=static", "fabric.routing=hashed"}) {
    const Hops hops = hops_of(one_rank_per_nic(60, 1, {routing, "fabric.topology=torus", "fabric.shape=6x5x2"}));
    CHECK(hops.most == 3 + 2 + 1);
    CHECK(hops.mean == near(6 / 4.0 + (5 * 5 - 1) / (4.0 * 5) + 2 / 4.0));
  }
  CHECK(hops_of(one_rank_per_nic(81, 1, {"fabric.topology=torus", "fabric.dimensions=4"})).most == 4);
  CHECK(hops_of(one_rank_per_nic(9, 1, {"fabric.topology=torus", "fabric.dimensions=1"})).most == 4);
}

TEST_CASE("A dragonfly's routes are local, global, local") {
  // The largest with 2 nodes and 2 global cables on each of 4 routers: 9 groups, and one cable for each pair.
  const Job job =
      one_rank_per_nic(72, 1, {"fabric.topology=dragonfly", "fabric.nodes-per-leaf=2", "fabric.group-size=4"});
  CHECK(hops_of(job).most == 3);
  CHECK(hops_of(job).mean == near(1 / 9.0 * 0.75 + 8 / 9.0 * (0.75 + 1 + 0.75)));
  CHECK(slowdown(job, 8) == near(8)); // a whole group on one cable

  const Job plus = one_rank_per_nic(64, 1, {"fabric.topology=dragonfly+", "fabric.nodes-per-leaf=4"});
  CHECK(fabric_route(plus, 0, 3).empty());
  CHECK(fabric_route(plus, 0, 4).size() == 2);
  CHECK(fabric_route(plus, 0, 16).size() == 3);
}

TEST_CASE("Each kind has the bisection bandwidth of its wiring") {
  const auto cables_across = [](const Words& settings) {
    return bisection(one_rank_per_nic(64, 1, Words{"fabric.nodes-per-leaf=4"} + settings));
  };
  CHECK(cables_across({"fabric.taper=2"}) == near(32 / 2.0));
  CHECK(bisection(one_rank_per_nic(16, 2, {"fabric.topology=rail-optimised", "fabric.nodes-per-leaf=4"})) == near(16));
  for (const std::string kind : {"fabric.topology=dragonfly", "fabric.topology=dragonfly+"}) {
    CHECK(cables_across({kind, "fabric.global-cables=2"}) == near(2 * 2 * 2));
    CHECK(cables_across({kind, "fabric.global-cables=2", "fabric.routing=adaptive"}) == near(2 * 3 * 2));
  }
  CHECK(cables_across({"fabric.topology=torus", "fabric.shape=4x4x4", "fabric.nodes-per-leaf=1"}) == near(2 * 4 * 4));
  CHECK(cables_across({"fabric.topology=graph", "fabric.cables=a s[0-1] x2 50 Gb/s; b s[0-1] x4",
                       "fabric.attach=a node-[0-31]; b node-[32-63]"}) == near(2));
}

TEST_CASE("Hashed routes collide like balls in bins, and follow the seed") {
  constexpr int uplinks = 16;
  constexpr int leaves = 256;
  const Words hashed = {"fabric.routing=hashed"};
  const Job job = one_rank_per_nic(leaves * uplinks, 1, hashed);
  const double used = static_cast<double>(flows_of_shift(job, uplinks).size()) / (2 * leaves * uplinks);
  CHECK(used == near(1 - std::pow(1 - 1.0 / uplinks, uplinks), 0.02));
  CHECK(flows_of_shift(job, uplinks) == flows_of_shift(one_rank_per_nic(leaves * uplinks, 1, hashed), uplinks));
  CHECK(flows_of_shift(job, uplinks) !=
        flows_of_shift(one_rank_per_nic(leaves * uplinks, 1, hashed, {{"seed", "2"}}), uplinks));
}

TEST_CASE("Traffic along a rail reaches no spine, and traffic across rails does") {
  const Job job = one_rank_per_nic(16, 4, {"fabric.topology=rail-optimised"});
  for_each_pair(job, [&](Rank from, Rank to) {
    const bool same_rail = job->endpoints[job.endpoint(from)].nic == job->endpoints[job.endpoint(to)].nic;
    CHECK(fabric_route(job, from, to).size() == (same_rail || job.node(from) == job.node(to) ? 0 : 2));
  });
}

TEST_CASE("A fat tree written as a graph routes like one") {
  const Words graph = {"fabric.topology=graph",
                       "fabric.cables=l[0-1] a[0-1] x2; l[2-3] b[0-1] x2; a0 c0 x4; b0 c0 x4; a1 c1 x4; b1 c1 x4",
                       "fabric.attach=l0 node-[0-3]; l1 node-[4-7]; l2 node-[8-11]; l3 node-[12-15]"};
  for (const char* routing : {"fabric.routing=static", "fabric.routing=adaptive"}) {
    const Job job = one_rank_per_nic(16, 1, graph + Words{routing});
    CHECK(hops_of(job).mean == near(2 / 4.0 + 4 / 2.0));
    for (Rank shift = 4; shift <= 12; ++shift) {
      CHECK(slowdown(job, shift) == near(1));
    }
  }
}

TEST_CASE("A graph takes several classes from a file, and follows its forwarding tables") {
  const InputFolder folder;
  const OptionValues on_file = {{"platform", folder.write("m.toml", R"(extends = "generic"
    [classes.big]
    like = "node"
    nic.count = 2
    [fabric]
    topology = "graph"
    cables = ["sw[01-03] sw[01-03]"]
    attach = """
      sw01 node-[0-1] big-0.nic0  # both classes
      sw02 node-2 big-0.nic1""")")}};
  const auto hops = [&](const Words& settings, const std::string& to) {
    return open_platform({on_file}, settings)->route({}, "node-0", to).hops.size() - 4;
  };
  CHECK(open_platform({on_file}, {})->summary({}).nodes == 4);
  CHECK(hops({}, "big-0.cpu0") == 0);
  CHECK(hops({}, "big-0.cpu1") == 1);
  CHECK(hops({"fabric.forwarding=sw01-to-sw03 node-2"}, "node-2") == 2);
  CHECK(hops({"fabric.forwarding=sw01-to-sw03 node-2; sw03-to-sw02 node-2", "fault.dead-links=sw02-to-sw03"},
             "node-2") == 1);
  CHECK(hops({"fabric.forwarding=sw01-to-sw03 node-2"}, "big-0.cpu1") == 1);
  CHECK_MENTIONS(refusal([&] { hops({"fabric.forwarding=sw01-to-sw03 node-2; sw03-to-sw01 node-2"}, "node-2"); }),
                 "loop");
  CHECK_MENTIONS(job_refusal(on_file, {"fabric.routing=adaptive"}), "sw01-to-sw02");
}

TEST_CASE("Every placement on every fabric has unbroken routes") {
  for_each_fabric([](const Words& settings, const std::string& used_cable) {
    const bool names_both_ends = used_cable.find("-to-") != std::string::npos && !settings.back().ends_with("adaptive");
    for (const char* placement : {"block", "cyclic", "random"}) {
      const Job job = one_rank_per_nic(9, 2, settings + Words{"node.count=32"}, {{"placement", placement}});
      bool unbroken = true;
      for_each_pair(job, [&](Rank from, Rank to) {
        const Words names = fabric_names(job, from, to);
        unbroken = unbroken && (!names_both_ends || is_a_walk(names)) && job.rate(from, to) > cable / 2;
      });
      CHECK(unbroken);
    }
  });
}

TEST_CASE("A small job on a large fabric has few links") {
  for (const char* kind : {"rail-optimised", "dragonfly", "dragonfly+", "torus"}) {
    CHECK(one_rank_per_nic(17, 1, {"node.count=16384", fmt::format("fabric.topology={}", kind)})->links.size() < 1300);
  }
}

TEST_CASE("Impossible fabrics are refused with the cause") {
  const auto refused = [](const Words& settings) { return job_refusal({{"nodes", "4"}}, settings); };
  const Words torus = {"fabric.topology=torus"};
  CHECK_MENTIONS(refused(torus + Words{"fabric.routing=adaptive"}), "static or hashed");
  CHECK_MENTIONS(refused(torus + Words{"fabric.shape=3"}), "the nodes need 4");
  CHECK_MENTIONS(refused(torus + Words{"fabric.shape=4x"}), "like 8x8x4");
  CHECK_MENTIONS(refused({"fabric.topology=rail-optimised", "fabric.levels=1"}), "need spines");
  CHECK_MENTIONS(refused({"fabric.topology=dragonfly", "node.count=1000000", "fabric.group-size=1"}), "cables");
  CHECK_MENTIONS(refused({"fabric.topology=graph"}), "needs its wiring");
  const auto graph = [&](const std::string& cables, const std::string& attach) {
    return refused({"fabric.topology=graph", "fabric.cables=" + cables, "fabric.attach=" + attach});
  };
  CHECK(graph("", "hub node-[0-3]") == "(accepted)");
  CHECK_MENTIONS(graph("leaf0 leaf1", "laef0 node-[0-3]"), "did you mean 'leaf0'");
  CHECK_MENTIONS(graph("a b", "a node-[0-3]; b node-3"), "node-3.nic0 is already on a");
  CHECK_MENTIONS(graph("a b", "a node-[0,2-3]"), "node-1.nic0 is on no switch");
  CHECK_MENTIONS(graph("a b", "a node-[0-3].nic1"), "has nic0 to nic0");
  CHECK_MENTIONS(graph("a b; c d", "a node-[0-1]; c node-[2-3]"), "cuts the job in two");
  CHECK_MENTIONS(graph("a b x0", "a node-[0-3]"), "like x2");
  CHECK_MENTIONS(graph("a b", "a node-[3-0]"), "cannot read [3-0]");
}

} // namespace
} // namespace fabricast::test
