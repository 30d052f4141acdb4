#include <algorithm>

#include "tests/platforms/import/fixtures.hpp"

namespace fabricast::test {
namespace {

Texts fixtures(const Texts& names) {
  Texts texts;
  std::ranges::transform(names, std::back_inserter(texts), fixture);
  return texts;
}

/// The links of the fabric between two hosts.
std::vector<Hop> cables_between(const ImportedMachine& machine, const std::string& from, const std::string& to) {
  std::vector<Hop> hops = open_machine_text(machine.toml, "m.toml")->route({}, from, to).hops;
  std::erase_if(hops, [](const Hop& hop) { return hop.link.kind != Cause::fabric; });
  return hops;
}

bool assumes(const ImportedMachine& machine, const std::string& key) {
  return std::ranges::count(machine.assumed, key, &ImportGap::key) > 0;
}

} // namespace

TEST_CASE("files merge in any order, and within one file") {
  Texts texts = fixtures({"slurm.conf", "sinfo.txt", "scontrol.txt", "ibnetdiscover.txt", "iblinkinfo.txt",
                          "topology.conf", "matrix.txt", "lstopo.txt", "ibstat.txt"});
  std::string pasted;
  for (const std::string& text : texts) {
    pasted += "$ next command\n" + text;
  }
  const Texts reversed(texts.rbegin(), texts.rend());
  for (const Texts& files : {texts, reversed, Texts{pasted}}) {
    const ImportedMachine machine = import_texts(files);
    CHECK(shape_of(machine) == "cn 2 2 32 0 1; gpu 1 2 8 4 1");
    CHECK(paths_of(machine, 2) == "NV1 SYS X PHB NODE"); // mlx5_1 is the one with a cable
    CHECK_FALSE(assumes(machine, "nic.count"));
  }
}

TEST_CASE("a listing stands for the hosts that are named like its own") {
  const ImportedMachine machine = import_texts({"SwitchName=s Nodes=viz[1-3],cn[1-5]", fixture("lstopo.xml")});
  CHECK(shape_of(machine) == "cn 5 2 64 0 1; viz 3 2 4 2 1");
  CHECK(shape_of(import_texts({"SwitchName=s Nodes=viz[2-3],cn[1-5]", fixture("lstopo.xml")})) ==
        "cn 5 2 64 0 1; viz 2 2 4 2 1");
}

TEST_CASE("hosts take the classes of a table") {
  const ImportedMachine machine =
      import_texts({"Class,Nodes,Cores,GPUs\nfat,1,8,4\nthin,2,32,0\n", fixture("slurm.conf")});
  CHECK(shape_of(machine) == "thin 2 2 32 0 1; fat 1 2 8 4 1");
}

TEST_CASE("contradictions name both places") {
  CHECK_MENTIONS(refusal_of(fixtures({"matrix.txt", "nccl.xml"})), "a:2 has 4 GPUs, but b:1 has 2 GPUs");
  CHECK_MENTIONS(refusal_of({fixture("slurm.conf"), "NodeName=cn02 Sockets=2 CoresPerSocket=8"}),
                 "a:4 has 32 cores, but b:1 has 16");
  CHECK_MENTIONS(refusal_of({fixture("lstopo.xml"), "NodeName=viz1 Gres=gpu:a100:2"}), "b:1 has 'a100', but a:2 has");
  CHECK_MENTIONS(refusal_of({fixture("slurm.conf"), "SwitchName=s Nodes=other1"}),
                 "a:4 and b:1 have no host in common");
  CHECK_MENTIONS(refusal_of({fixture("matrix.txt"), replace_all_copy(fixture("matrix.txt"), "NV1", "NV2")}),
                 "a:2 and b:2 show different");
  CHECK_MENTIONS(refusal_of({fixture("matrix.txt"), "NodeName=n1 CPUs=4 ThreadsPerCore=1"}),
                 "a:2 mentions CPU 15, but b:1");
  const std::string fabric = fixture("ibnetdiscover.txt");
  CHECK_MENTIONS(refusal_of({fabric, "Switch 8 \"s\"\n[1] \"h\"[1]"}), "a:3 and b:2 have no switch or host in common");
  CHECK_MENTIONS(refusal_of({fabric, replace_all_copy(fabric, "b1\"[1]", "b1\"[9]")}), "a:5 and b:5 contradict");
  CHECK_MENTIONS(refusal_of({fabric, replace_all_copy(fixture("ibroute.txt"), "a2 (", "ff (")}),
                 "b:1 is the table of switch");
  CHECK_MENTIONS(refusal_of({fabric, replace_all_copy(fixture("ibstat.txt"), "100", "400")}),
                 "100 Gb/s, but b:3 has ports of 400");
  CHECK_MENTIONS(refusal_of({fixture("slurm.conf")}, {.nodes = 9}), "--nodes 9 contradicts a:4");
}

TEST_CASE("routes follow the forwarding tables, each over its own cable") {
  const std::string fabric = fixture("ibnetdiscover.txt");
  const std::string tables = fixture("ibroute.txt");
  const std::string swapped = replace_all_copy(replace_all_copy(tables, "b 010", "b 011"), "c 011", "c 010");
  for (const auto& [text, fast, slow] : {std::tuple(tables, "cn01", "cn02"), std::tuple(swapped, "cn02", "cn01")}) {
    const ImportedMachine machine = import_texts({fabric, text});
    CHECK(cables_between(machine, "gpu01", fast).at(0).link.bandwidth == near(12.5e9, 0.02));
    CHECK(cables_between(machine, "gpu01", slow).at(0).link.bandwidth == near(4e9, 0.02));
  }
}

TEST_CASE("parts of a fabric that nothing joins get cables, as an assumption") {
  const ImportedMachine machine =
      import_texts({"SwitchName=a Nodes=n[1-2]\nSwitchName=b Nodes=n[3-4]", "NodeName=n[1-5]"});
  CHECK(cables_between(machine, "n1", "n3.example.org").size() == 1);
  CHECK(cables_between(machine, "N1", "n5").size() == 1);
  CHECK(assumes(machine, "fabric.cables"));
  CHECK(assumes(machine, "fabric.attach"));
}

TEST_CASE("what the user knows settles assumptions") {
  const ImportedMachine bare = import_texts({fixture("matrix.txt")});
  const ImportedMachine told = import_texts(
      {fixture("matrix.txt")},
      {.nodes = 12, .settings = {"gpu=h200-sxm", "nic.bandwidth=200Gb/s", "node.sockets=1", "noise.jitter=1%"}});
  for (const char* key : {"node.count", "gpu.part", "nic.part", "node.sockets"}) {
    CHECK(assumes(bare, key));
    CHECK_FALSE(assumes(told, key));
  }
  CHECK(shape_of(told) == "gpu 12 1 8 4 2");
  CHECK(told.summary.classes[0].nic_bandwidth == near(25e9));
  CHECK(paths_of(told, 0) == paths_of(bare, 0));
  CHECK_MENTIONS(told.toml, "[noise]\njitter = \"1%\"");
  const std::string tree = "SwitchName=a Nodes=n[1-8]\nSwitchName=top Switches=a";
  CHECK_MENTIONS(import_texts({tree}, {.settings = {"fabric.taper=4", "nic.count=2"}}).toml, "a top x4");
}

TEST_CASE("listed NVLinks and host names are checked") {
  const auto refusal_with = [](const std::string& setting) {
    return refusal_of({fixture("matrix.txt")},
                      {.settings = {"nvlink.wiring=listed", "nvlink.links=gpu0 gpu1", setting}});
  };
  CHECK_MENTIONS(refusal_with("nvlink.links=gpu0 gpu1; gpu1 gpu0"), "each pair of GPUs once");
  CHECK_MENTIONS(refusal_with("node.names=a b A"), "'A' stands twice");
  CHECK_MENTIONS(refusal_with("pcie.layout={gpu0"), "left open");
}

} // namespace fabricast::test
