#include "tests/platforms/jobs.hpp"

namespace fabricast::test {
namespace {

using Numbers = std::vector<int>;

Numbers nodes_of(const Job& job) {
  Numbers nodes;
  for (Rank rank = 0; rank < job->ranks(); ++rank) {
    nodes.push_back(job.node(rank));
  }
  return nodes;
}

/// The socket or GPU of each rank, from the first link of its route to itself.
Words homes_of(const Job& job) {
  Words homes;
  for (Rank rank = 0; rank < job->ranks(); ++rank) {
    const std::string link = job.link_names(rank, rank).front();
    homes.push_back(link.substr(0, link.rfind('.')));
  }
  return homes;
}

TEST_CASE("Any two sizes give the third") {
  CHECK(nodes_of(place({{"nodes", "2"}, {"ranks-per-node", "2"}})) == Numbers{0, 0, 1, 1});
  CHECK(nodes_of(place({{"ranks", "5"}, {"ranks-per-node", "3"}})) == Numbers{0, 0, 0, 1, 1});
  CHECK(nodes_of(place({{"ranks", "7"}, {"nodes", "3"}})) == Numbers{0, 0, 0, 1, 1, 1, 2});
  CHECK(nodes_of(place({{"ranks", "5"}, {"nodes", "4"}})) == Numbers{0, 0, 1, 2, 3});
  CHECK(place({{"ranks", "65"}})->nodes == 2);
  CHECK(place({{"nodes", "3"}, {"threads", "8"}})->ranks() == 24);
}

TEST_CASE("A workload sizes the job where the options do not") {
  const RankWish grid{1000, "--grid 25x40"};
  const RankWish pair{.lone_ranks = 2};
  CHECK(place({{"ranks-per-node", "10"}}, {}, grid)->nodes == 100);
  CHECK(nodes_of(place({}, {}, pair)) == Numbers{0, 1});
  CHECK(nodes_of(place({}, {"node.count=1"}, pair)) == Numbers{0, 0});
  CHECK(homes_of(place({{"platform", "a100-pcie"}, {"gpus", "4,1"}}, {}, pair)) ==
        Words{"a100-pcie-0.gpu4", "a100-pcie-0.gpu1"});
  CHECK_MENTIONS(job_refusal({{"nodes", "10"}, {"ranks-per-node", "10"}}, {}, grid), "--grid 25x40 needs 1000 ranks");
}

TEST_CASE("Ranks fill sockets in even blocks, and GPUs where there are any") {
  const Words homes = homes_of(place({{"platform", "sdumont"}, {"ranks", "10"}}));
  CHECK(homes[4] == "b710-0.cpu0");
  CHECK(homes[5] == "b710-0.cpu1");
  CHECK(homes_of(place({{"platform", "sdumont"}, {"device", "gpu"}})) == Words{"b715-0.gpu0", "b715-0.gpu1"});
  CHECK(place({{"platform", "a100-pcie"}, {"device", "cpu"}})->ranks() == 48);
  CHECK(place({{"platform", "a100-pcie"}, {"gpus", "0-1,4,5"}})->ranks() == 4);
}

TEST_CASE("On a busy machine a job takes the first free nodes, in order") {
  const auto taken = [](const Words& settings) {
    Numbers numbers;
    for (const std::string& home : homes_of(place({{"nodes", "100"}, {"ranks", "100"}}, settings))) {
      numbers.push_back(std::stoi(home.substr(home.find('-') + 1)));
    }
    CHECK(std::ranges::adjacent_find(numbers, std::greater_equal()) == numbers.end());
    return numbers;
  };
  CHECK(taken({}).back() == 99);
  const Numbers scattered = taken({"placement.free-share=25%"});
  CHECK(scattered.back() < 400);
  CHECK(scattered[50] == near(200, 0.25));
  CHECK(taken({"placement.free-share=25%", "node.count=120"}).back() < 120);
}

TEST_CASE("Cyclic placement deals ranks, and random placement draws nodes by its seed") {
  CHECK(nodes_of(place({{"ranks", "7"}, {"nodes", "3"}, {"placement", "cyclic"}})) == Numbers{0, 1, 2, 0, 1, 0, 1});
  const auto drawn = [](const std::string& seed) {
    return homes_of(
        place({{"platform", "sdumont"}, {"nodes", "50"}, {"ranks", "50"}, {"placement", "random"}, {"seed", seed}}));
  };
  Words homes = drawn("1");
  CHECK(homes == drawn("1"));
  CHECK(homes != drawn("2"));
  std::ranges::sort(homes);
  CHECK(std::ranges::adjacent_find(homes) == homes.end());
}

TEST_CASE("Impossible jobs are refused") {
  CHECK_MENTIONS(job_refusal({{"platform", "sdumont"}, {"nodes", "505"}}), "class B710 has 504");
  CHECK_MENTIONS(job_refusal({{"nodes", "2"}, {"ranks", "9"}, {"ranks-per-node", "4"}}), "needs 3 nodes");
  CHECK_MENTIONS(job_refusal({{"nodes", "3"}, {"ranks", "2"}}), "cannot fill");
  CHECK_MENTIONS(job_refusal({{"nodes", "1000000"}}), "the most is 1048576");
  CHECK_MENTIONS(job_refusal({{"ranks-per-node", "33"}, {"threads", "2"}}), "need 66 cores");
  CHECK_MENTIONS(job_refusal({{"device", "gpu"}}), "has no GPUs");
  CHECK_MENTIONS(job_refusal({{"platform", "a100-sxm4"}, {"gpus", "0,4"}}), "no GPU 4");
  CHECK_MENTIONS(job_refusal({{"platform", "a100-sxm4"}, {"gpus", "0,0"}}), "twice");
  CHECK_MENTIONS(job_refusal({{"platform", "sdumont"}, {"class", "B710"}, {"partition", "nvidia"}}),
                 "not in --partition");
}

TEST_CASE("A machine is shown with more nodes than a job could fill with ranks") {
  const Options options{{{"nodes", "30011"}}};
  const std::unique_ptr<Platform> platform = open_platform(options, {});
  CHECK(platform->summary(options).nodes == 30011);
  CHECK(platform->route(options, "0", "30010").to == "node-30010.cpu0");
}

TEST_CASE("Hostfiles are read as people write them") {
  const InputFolder folder;
  const auto with = [&](const std::string& text, OptionValues options = {}) {
    options.insert({{"platform", "sdumont"}, {"hostfile", folder.write("hosts", text)}});
    return options;
  };
  for (const char* text :
       {"b710-7\nb710-7\nx1120-3", "b710-7:2\nx1120-3:1\n", "b710-7 slots=2 max_slots=24\nx1120-3 slots = 1",
        "\xEF\xBB\xBF# mine\r\n\r\n  B710-7\tslots=2 # two\r\nX1120-3\r\n", "b710-7 b710-7 x1120-3",
        "b710-[7,7],x1120-3", "\"b710-7\",2\r\"x1120-3\",1\r", "me@b710-7\u00a0count=2\nx1120-3:1 ifhn=ib0",
        "b710-7 2 all.q@b710-7 UNDEFINED\nx1120-3 1 all.q@x1120-3 <NULL>"}) {
    CHECK(homes_of(place(with(text))) == Words{"b710-7.cpu0", "b710-7.cpu1", "x1120-3.cpu0"});
  }
  CHECK(nodes_of(place(with("b710-7\nb710-2", {{"ranks-per-node", "2"}}))) == Numbers{0, 0, 1, 1});
  CHECK(nodes_of(place(with("b710-7\nb710-2", {{"ranks", "4"}, {"placement", "cyclic"}}))) == Numbers{0, 1, 0, 1});
  CHECK(nodes_of(place(with("b710-7:4\nb710-2:4", {{"ranks", "5"}}))) == Numbers{0, 0, 0, 0, 1});
  CHECK(nodes_of(place(with("b710-7:4\nb710-2:4", {{"ranks-per-node", "1"}}))) == Numbers{0, 1});
  CHECK(homes_of(place(with("b715-1.gpu1\nb715-0.gpu0"))) == Words{"b715-1.gpu1", "b715-0.gpu0"});
  CHECK(place(with("b715-1.cpu1:3"))->device == Device::cpu);

  CHECK_MENTIONS(job_refusal(with("b710-1\nb71-2")), "hosts:2: unknown node 'b71-2'");
  CHECK_MENTIONS(job_refusal(with("b710-1:0")), "names no host");
  CHECK_MENTIONS(job_refusal(with("b710-1 slots=-1")), "hosts:1: '-1' is not a count");
  CHECK_MENTIONS(job_refusal(with("b710-1 slot=2")), "hosts:1: unknown node 'slot'");
  CHECK_MENTIONS(job_refusal(with("b715-1.gpu0\nb715-1.cpu0")), "all on CPUs or all on GPUs");
  CHECK_MENTIONS(job_refusal(with("b710-1:2", {{"ranks", "3"}})), "ask for 3 ranks");
  CHECK_MENTIONS(job_refusal(with("# nothing")), "names no host");
}

} // namespace
} // namespace fabricast::test
