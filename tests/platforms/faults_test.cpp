#include "tests/platforms/fabrics.hpp"

namespace fabricast::test {
namespace {

BytesPerSecond fabric_bandwidth(const Job& job) {
  BytesPerSecond sum = 0;
  for (const Link& link : job->links) {
    sum += link.kind == Cause::fabric ? link.bandwidth : 0;
  }
  return sum;
}

TEST_CASE("A slow link keeps its share of the rate, both ways, and slows no other") {
  const Job job = one_rank_per_nic(32, 1, {"fault.slow-links=node.leaf0.up3:25%, node-[1-2].nic0.out:0.5"});
  CHECK(job.rate(0, 19) == near(cable / 4));
  CHECK(job.rate(20, 3) == near(cable / 4));
  CHECK(job.rate(1, 0) == near(cable / 2));
  CHECK(job.rate(0, 2) == near(cable / 2));
  CHECK(job.rate(0, 20) == near(cable));

  const OptionValues server = {{"platform", "a100-pcie"}, {"nodes", "2"}};
  const Job sound = place(server);
  const Job narrow = place(server, {"fault.slow-links=" + sound.link_names(0, 1).front() + ":25%"});
  CHECK(narrow.rate(1, 0) == near(sound.rate(1, 0) / 4));
  CHECK(narrow.rate(6, 7) == near(sound.rate(6, 7)));
}

TEST_CASE("Under adaptive routing a bad cable takes its part from the pool") {
  const Words adaptive = {"fabric.routing=adaptive"};
  CHECK(slowdown(one_rank_per_nic(32, 1, adaptive + Words{"fault.dead-links=node.leaf0.up[0-3]"}), 16) ==
        near(16 / 12.));
  CHECK(slowdown(one_rank_per_nic(32, 1, adaptive + Words{"fault.slow-links=node.leaf0.up:50%"}), 16) == near(2));
}

TEST_CASE("Routes go round a dead cable, and the others stay") {
  for_each_fabric([](const Words& settings, const std::string& dead) {
    const Job sound = one_rank_per_nic(32, 1, settings);
    const Job job = one_rank_per_nic(32, 1, settings + Words{"fault.dead-links=" + dead});
    CHECK(fabric_bandwidth(job) == near(fabric_bandwidth(sound) - 2 * cable));
    int crossing = 0;
    int moved = 0;
    for_each_pair(job, [&](Rank from, Rank to) {
      const Words before = fabric_names(sound, from, to);
      const Words after = fabric_names(job, from, to);
      crossing += static_cast<int>(std::ranges::count(after, dead));
      moved += before != after ? 1 : 0;
    });
    CHECK(crossing == 0);
    CHECK((moved > 0 || settings.back().ends_with("adaptive")));
    CHECK(moved < 32 * 32 / 2);
  });
  const Job ring =
      one_rank_per_nic(8, 1, {"fabric.topology=torus", "fabric.shape=8", "fault.dead-links=router1-to-router2"});
  CHECK(fabric_route(ring, 1, 2).size() == 7);
  CHECK(fabric_route(ring, 3, 0).size() == 5);
  CHECK(slowdown(one_rank_per_nic(32, 1, {"fault.dead-links=node.leaf0.down3"}), 16) == near(2));
}

TEST_CASE("A node goes round its own dead links") {
  const Job job = one_rank_per_nic(2, 2, {"fault.dead-links=node-0.nic0.in"});
  CHECK(std::ranges::count(job.link_names(0, 2), "node-0.nic1.out") == 1);
  CHECK(job->endpoints[job.endpoint(0)].second_rail == -1);
  CHECK(job->endpoints[job->endpoints[job.endpoint(2)].second_rail].nic == 1);

  const OptionValues server = {{"platform", "a100-sxm4"}, {"nodes", "1"}};
  const Job cut = place(server, {"fault.dead-links=" + place(server).link_names(0, 1).front()});
  CHECK(cut->path_class(cut.endpoint(1), cut.endpoint(0)) > PathClass::nvlink);
  CHECK(cut->path_class(cut.endpoint(1), cut.endpoint(2)) == PathClass::nvlink);
}

TEST_CASE("A dead link that cuts the job in two is refused, but not one beside the job") {
  const auto refused = [](const char* nodes, const std::string& link) {
    return job_refusal({{"nodes", nodes}}, {"node.count=64", "fault.dead-links=" + link});
  };
  CHECK_MENTIONS(refused("32", "node.leaf1.up"), "(node.leaf1.up) cuts the job in two");
  CHECK_MENTIONS(refused("2", "node-1.nic0.out"), "(node-1.nic0.out) cuts the job in two");
  CHECK_MENTIONS(refused("1", "node-0.cpu0.socket-to-cpu1"), "from node-0.cpu0 to node-0.cpu1");
  CHECK_MENTIONS(refused("1", "node-0.cpu0.memory-read"), "fault.dead-nodes");
  CHECK(refused("32", "node.leaf2.up") == "(accepted)");
  CHECK(refused("1", "node-0.nic0.out") == "(accepted)");
}

TEST_CASE("A slow node computes slowly, and a dead one gets no ranks") {
  const Job job = one_rank_per_nic(3, 1, {"fault.slow-nodes=node-2:80%", "fault.dead-nodes=node-1"});
  for (const Kernel& work : {Kernel{.flops = 1e9}, Kernel{.memory_bytes = 1e9}}) {
    CHECK(job->processor_of(1).time_of(work) == near(job->processor_of(0).time_of(work) / 0.8));
    CHECK(job->processor_of(2).time_of(work) == near(job->processor_of(0).time_of(work)));
  }
  const Words dead = {"node.count=8", "fault.dead-nodes=node-[0-5]"};
  const Job drawn = one_rank_per_nic(2, 1, dead, {{"placement", "random"}});
  CHECK(std::set{drawn.link_names(0, 1)[1], drawn.link_names(1, 0)[1]} ==
        std::set<std::string>{"node-6.nic0.out", "node-7.nic0.out"});
  CHECK_MENTIONS(job_refusal({{"nodes", "3"}}, dead), "has 2 besides the 6");
  const InputFolder folder;
  CHECK_MENTIONS(job_refusal({{"hostfile", folder.write("hosts", "node-6\rnode-5\r")}}, dead),
                 "hosts:2: 'node-5' is in fault.dead-nodes");
}

TEST_CASE("A fault's unknown name gets the nearest") {
  const auto refused = [](const std::string& setting) { return job_refusal({{"nodes", "32"}}, {setting}); };
  CHECK_MENTIONS(refused("fault.dead-links=node.laef1.up3"), "did you mean 'node.leaf1.up3'");
  CHECK_MENTIONS(refused("fault.dead-links=node-3.nic0.uot"), "did you mean 'nic0.out'");
  CHECK_MENTIONS(refused("fault.dead-links=nod-3.nic0.out"), "did you mean 'node-3.nic0.out'");
  CHECK_MENTIONS(refused("fault.dead-nodes=nod-3"), "did you mean 'node-3'");
  CHECK_MENTIONS(refused("fault.slow-nodes=node-3"), "like node-3:50%");
  CHECK_MENTIONS(refused("fault.slow-nodes=node-3:4"), "100%");
}

TEST_CASE("A background job takes its load from the fabric, up to a fair share") {
  // Of the 63 peers of a background node, 48 are under other leaves.
  const auto slowdown_at = [](const Words& settings) { return slowdown(one_rank_per_nic(64, 1, settings), 16); };
  for (const char* routing : {"fabric.routing=static", "fabric.routing=adaptive"}) {
    CHECK(slowdown_at({routing, "background.load=0"}) == near(1));
    CHECK(slowdown_at({routing, "background.load=20%"}) == near(1 / (1 - 0.2 * 48 / 63)));
    CHECK(slowdown_at({routing, "background.load=100%"}) == near(1 + 48 / 63.0));
  }
  CHECK(slowdown_at({"background.load=20%", "background.pattern=neighbour"}) == near(1 / 0.8));
  CHECK(slowdown_at({"background.load=20%", "background.nodes=128"}) == near(1 / (1 - 0.4 * 96 / 127)));
  for_each_fabric([](const Words& settings, const std::string&) {
    const Words busy = settings + Words{"background.load=50%", "background.pattern=permutation"};
    CHECK(fabric_bandwidth(one_rank_per_nic(16, 1, busy, {{"placement", "random"}})) <
          fabric_bandwidth(one_rank_per_nic(16, 1, settings, {{"placement", "random"}})));
  });
}

TEST_CASE("A background job keeps to free nodes, follows the seed, and leaves NICs alone") {
  const Words busy = {"background.load=100%", "node.count=128"};
  CHECK(one_rank_per_nic(16, 1, {"background.load=100%"}).rate(0, 15) == near(cable));
  CHECK(slowdown(one_rank_per_nic(32, 1, busy), 16) == near(1)); // whole leaves are the job's own
  CHECK(slowdown(one_rank_per_nic(24, 1, busy), 12) > 1.1);
  CHECK_MENTIONS(job_refusal({{"nodes", "32"}}, busy + Words{"background.nodes=100"}), "leaves 96 free");
  const auto left_at = [](const char* seed) {
    return fabric_bandwidth(one_rank_per_nic(64, 1, {"background.load=30%", "background.share=50%"}, {{"seed", seed}}));
  };
  CHECK(left_at("1") == left_at("1"));
  CHECK(left_at("1") != left_at("2"));
}

} // namespace
} // namespace fabricast::test
