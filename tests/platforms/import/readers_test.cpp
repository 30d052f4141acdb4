#include "platforms/description/lists.hpp"
#include "platforms/import/parts.hpp"
#include "platforms/import/text.hpp"
#include "tests/platforms/import/fixtures.hpp"

namespace fabricast::test {

TEST_CASE("a GPU matrix prints back") {
  const ImportedMachine machine = import_texts({fixture("matrix.txt")});
  CHECK(shape_of(machine) == "gpu 0 2 8 4 2");
  CHECK(paths_of(machine, 0) == "X NV2 NV1 SYS PIX SYS");
  CHECK(paths_of(machine, 1) == "NV2 X SYS NV1 PXB SYS");
  CHECK(paths_of(machine, 2) == "NV1 SYS X PHB SYS NODE");
  CHECK(paths_of(machine, 5) == "SYS SYS NODE NODE SYS X");
}

TEST_CASE("SYS within one socket is kept, and equal NVLinks are a switch only if they must be") {
  const std::string quadrants =
      "GPU0 X NV4 NV4 NV4 SYS 0-7\nGPU1 NV4 X NV4 NV4 PHB 8-15\nGPU2 NV4 NV4 X NV4 SYS 16-23\n"
      "GPU3 NV4 NV4 NV4 X SYS 24-31\nmlx5_0 SYS PHB SYS SYS X\n";
  const ImportedMachine direct = import_texts({quadrants});
  CHECK(shape_of(direct) == "gpu 0 1 32 4 1");
  CHECK(paths_of(direct, 4) == "SYS PHB SYS SYS X");
  CHECK_MENTIONS(direct.toml, "\"mesh\"");
  CHECK_MENTIONS(import_texts({replace_all_copy(quadrants, "NV4", "NV18")}).toml, "\"switch\"");
}

TEST_CASE("a matrix that is cut, lopsided or of another command is refused") {
  CHECK_MENTIONS(refusal_of({"GPU0 X PIX PIX\nGPU1 PIX X PIX\n"}), "a:1: row GPU0 has 3 paths");
  CHECK_MENTIONS(refusal_of({"GPU0 X PIX\nGPU1 SYS X\n"}), "a:1 and a:2 contradict");
  CHECK_MENTIONS(refusal_of({"GPU0 X OK\nGPU1 OK X\n"}), "topo -p2p");
}

TEST_CASE("a matrix may come from a log, and without the rows of its NICs") {
  const std::string matrix = fixture("matrix.txt");
  for (const std::string& text :
       {"cn1: " + replace_all_copy(matrix, "\n", "\ncn1: "), matrix.substr(0, matrix.find("\nNIC0"))}) {
    CHECK(import_texts({text}).summary.matrix.paths == import_texts({matrix}).summary.matrix.paths);
  }
}

TEST_CASE("lstopo's text gives the PCIe tree, and no display for a GPU") {
  const ImportedMachine machine = import_texts({fixture("lstopo.txt")});
  CHECK(shape_of(machine) == "gpu 0 2 8 4 2");
  CHECK(machine.summary.classes[0].memory_bytes == near(188.0 * (1 << 30), 1e-3));
  CHECK(paths_of(machine, 0) == "X PIX SYS SYS PIX SYS");
  CHECK(paths_of(machine, 2) == "SYS SYS X PHB SYS NODE");
}

TEST_CASE("hwloc 1 nests packages in NUMA nodes and prints PCI ids") {
  const ImportedMachine machine = import_texts({R"(Machine (64GB total)
  NUMANode L#0 (P#0 32GB)
    Socket L#0 + L3 L#0 (8MB) + Core L#0 + PU L#0 (P#0)
  NUMANode L#1 (P#1 32GB)
    Socket L#1 + L3 L#1 (8MB) + Core L#1 + PU L#1 (P#1)
    HostBridge L#0
      PCI 102b:0534
        GPU L#0 "card0"
      PCIBridge
        PCI 10de:1eb8
          GPU L#1 "card1"
          GPU L#2 "renderD128")"});
  CHECK(shape_of(machine) == "gpu 0 2 2 1 1");
  CHECK(machine.summary.classes[0].gpu == "t4");
  CHECK(machine.summary.matrix.sockets[0] == 1);
}

TEST_CASE("lstopo's XML counts what the job may not use, in versions 2 and 3") {
  for (const char* version : {"version=\"2.0\"", "version=\"3.0\""}) {
    const ImportedMachine machine = import_texts({replace_all_copy(fixture("lstopo.xml"), "version=\"2.0\"", version)});
    CHECK(shape_of(machine) == "viz 0 2 4 2 1");
    CHECK(machine.summary.classes[0].gpu == "v100-sxm2-32gb");
    CHECK(paths_of(machine, 0) == "X NV2 NODE");
    CHECK_MENTIONS(machine.toml, "2.5 GHz");
  }
  CHECK_MENTIONS(refusal_of({"<topologydiff></topologydiff>"}), "hwloc-diff");
  CHECK_MENTIONS(refusal_of({fixture("lstopo.xml").substr(0, 900)}), "not valid XML");
}

TEST_CASE("NCCL's XML numbers the GPUs and shows the switch") {
  const ImportedMachine machine = import_texts({fixture("nccl.xml")});
  CHECK(shape_of(machine) == "gpu 0 2 16 2 1");
  CHECK(machine.summary.classes[0].gpu == "h100-sxm5");
  CHECK(machine.summary.classes[0].nic == "ndr");
  CHECK(paths_of(machine, 1) == "NV18 X PIX");
  CHECK_MENTIONS(refusal_of({"<system><cpu><pci busid='1'/></cpu></system>"}), "which devices are GPUs");
}

TEST_CASE("only active ports of the fabric count, at their data rate") {
  const auto gbps = [](const std::string& text) {
    return import_texts({text}).summary.classes[0].nic_bandwidth * 8e-9;
  };
  CHECK(shape_of(import_texts({fixture("ibstat.txt")})) == "node 0 2 64 0 1");
  CHECK(gbps(fixture("ibstat.txt")) == near(100));
  CHECK(gbps(replace_all_copy(fixture("ibstat.txt"), "Rate: 100", "Rate: 40")) == near(32));
  CHECK(gbps("Infiniband device 'mlx4_0' port 1 status:\n state: 4: ACTIVE\n rate: 40 Gb/sec (4X FDR10)") == near(40));
  CHECK(gbps(fixture("iblinkinfo.txt")) == near(100));
  CHECK(gbps(fixture("ibnetdiscover-ports.txt")) == near(54.55));
}

TEST_CASE("each listing of a fabric gives its hosts and switches") {
  for (const auto& [name, nodes, switches] :
       {std::tuple("ibnetdiscover.txt", 3, 3), std::tuple("ibnetdiscover-ports.txt", 2, 1),
        std::tuple("iblinkinfo.txt", 2, 2), std::tuple("topology.conf", 3, 3)}) {
    const PlatformSummary summary = import_texts({fixture(name)}).summary;
    CHECK(summary.nodes == nodes);
    CHECK(summary.switches == switches);
  }
  CHECK_MENTIONS(refusal_of({fixture("ibroute.txt")}), "add the output of ibnetdiscover");
  CHECK_MENTIONS(refusal_of({"SwitchName=a Switches=b\nSwitchName=b Switches=a Nodes=n\nSwitchName=c Nodes=n1"}),
                 "circle");
}

TEST_CASE("Slurm's three views of its nodes agree") {
  CHECK(shape_of(import_texts({fixture("slurm.conf")})) == "cn 2 2 32 0 1; gpu 1 2 8 4 1");
  CHECK(shape_of(import_texts({fixture("sinfo.txt")})) == "cn 2 2 32 0 1; gpu 1 2 8 4 1");
  CHECK(shape_of(import_texts({fixture("scontrol.txt")})) == "cn 2 2 32 0 1");
  const std::vector<PartitionSummary> partitions = import_texts({fixture("slurm.conf")}).summary.partitions;
  CHECK(partitions.at(0).classes == Texts{"cn", "gpu"});
  CHECK(partitions.at(1).classes == Texts{"gpu"});
  CHECK(import_texts({"PARTITION NODES STATE RESERVATION NODELIST\nall 3 idle n[1-3]\nall 1 resv mine n4"})
            .summary.nodes == 4);
  CHECK(shape_of(import_texts({"n1 9 96000 2/46/0/48 mixed batch gpu:2\n"})) == "n 1 2 48 2 1");
}

TEST_CASE("a table of classes may be Markdown or CSV") {
  const ImportedMachine markdown = import_texts({fixture("classes.md")});
  CHECK(shape_of(markdown) == "thin 1200 2 128 0 1; fat 4 2 48 4 2");
  CHECK(markdown.summary.classes[0].nic == "hdr100");
  CHECK(markdown.summary.classes[1].memory_bytes == near(1.5e12));
  CHECK(markdown.summary.partitions.at(0).classes == Texts{"thin", "fat"});
  for (const char* delimiter : {",", ";", "\t"}) {
    CHECK(shape_of(import_texts({replace_all_copy(fixture("classes.csv"), ",", delimiter)})) ==
          "thin 1200 2 128 0 1; fat 4 2 48 4 1");
  }
  CHECK(shape_of(import_texts(
            {"Type,Total nodes,CPUs per node,CPU model,Cores,Network\nthin,8 nodes,2,Z9,2 x 24,25 Gb/s"})) ==
        "thin 8 2 48 0 1");
  CHECK(import_texts({"Class,Nodes,Cores\nthin,1.200E+03,8\n"}).summary.nodes == 1200);
  CHECK_MENTIONS(refusal_of({"Class,Nodes,Memory\nthin,4,256\n"}), "a:2: cannot read the memory '256'");
  CHECK_MENTIONS(refusal_of({"Class,Nodes,Cores\nthin,many,8\n"}), "a:2: 'many' under 'Nodes'");
}

TEST_CASE("text reads the same however it was pasted") {
  for (const importing::SourceFile& file : importing::read_source(fixture_folder).files) {
    if (file.name.ends_with("ibroute.txt")) {
      continue;
    }
    CAPTURE(file.name);
    const std::string& text = file.text;
    const std::string expected = shape_of(import_texts({text}));
    for (const std::string& pasted :
         {replace_all_copy(text, "\n", "\r\n"), replace_all_copy(text, "\n", "\r"),
          replace_all_copy(text, "\t", "    "), "> " + replace_all_copy(text, "\n", "\n> "),
          replace_all_copy(text, "\n", "\x1b[0m\n\x1b[1;32m"), replace_all_copy(text, " ", "\xC2\xA0"),
          "> > " + replace_all_copy(text, "\n", "\n> > "), replace_all_copy(text, "\n", "\x1b(B\x1b[m\n"),
          "$ srun -l cat listing\n 0: " + replace_all_copy(text, "\n", "\n 0: "), "caf\xe9\n" + text,
          replace_all_copy(replace_all_copy(text, "'", "\u2019"), " - ", " \u2013 "),
          "Hello, here it is:\n\n```\n[me@login1 ~]$ cat listing\n" + text +
              "[me@login1 ~]$ exit\n```\nThanks, and bye\n"}) {
      CHECK(shape_of(import_texts({pasted})) == expected);
    }
  }
}

TEST_CASE("lscpu gives the processors, and lspci and nvidia-smi -L name the devices") {
  const ImportedMachine machine = import_texts({fixture("lscpu.txt"), fixture("lspci.txt")});
  CHECK(shape_of(machine) == "gpu 0 2 64 2 1");
  CHECK(machine.summary.classes[0].cpu == "epyc-7543");
  CHECK(machine.summary.classes[0].gpu == "a100-sxm4-80gb");
  CHECK(machine.summary.classes[0].nic == "ndr");
  const ImportedMachine listed = import_texts({"GPU 0: Tesla V100-SXM2-32GB (UUID: GPU-1)\n", fixture("matrix.txt")});
  CHECK(listed.summary.classes[0].gpu == "v100-sxm2-32gb");
  CHECK(listed.summary.classes[0].gpus == 4);
}

TEST_CASE("the interleaved output of several tasks or hosts is sorted out") {
  const auto interleaved = [](const std::string& text, const Texts& labels) {
    std::string all;
    for (const std::string_view line : importing::split(text, "\n")) {
      all += fmt::format("{0}: {2}\n{1}: {2}\n", labels[0], labels[1], line);
    }
    return all;
  };
  CHECK(shape_of(import_texts({interleaved(fixture("lstopo.txt"), {"0", "1"})})) == "gpu 0 2 8 4 2");
  const std::string cpus = replace_all_copy(interleaved(fixture("lscpu.txt"), {"cn1", "big1"}),
                                            "big1: Socket(s):           2", "big1: Socket(s):           4");
  CHECK(shape_of(import_texts({cpus, "NodeName=cn[1-3] RealMemory=9000\nNodeName=big1 RealMemory=9000"})) ==
        "cn 3 2 64 0 1; big 1 4 128 0 1");
}

TEST_CASE("parts are known by name and by PCI id") {
  for (const auto& [section, model, part, is_exact] :
       {std::tuple("cpu", "Intel(R) Xeon(R) Gold 6226R CPU @ 2.90GHz", "xeon-6226r", true),
        std::tuple("cpu", "AMD EPYC 7763 64-Core Processor", "epyc-7513", false),
        std::tuple("cpu", "POWER9", "", false), std::tuple("gpu", "NVIDIA A100-SXM4-80GB", "a100-sxm4-80gb", true),
        std::tuple("gpu", "a100", "a100-pcie-40gb", false), std::tuple("gpu", "10de:2335", "h200-sxm", true),
        std::tuple("nic", "15b3:1021", "ndr", false)}) {
    CHECK(importing::find_part(section, model).name == part);
    CHECK(importing::find_part(section, model).is_exact == is_exact);
  }
}

TEST_CASE("compressed names expand to the same") {
  const Texts names = {"login", "n8", "n9", "n10", "n012", "r1n1.nic0", "r1n2.nic0", "r1n2.nic1", "7", "x99999999999"};
  Texts expanded;
  for (const std::string& pattern : compress_names(names)) {
    std::ranges::copy(expand_names(pattern), std::back_inserter(expanded));
  }
  CHECK(expanded == names);
  CHECK(compress_names(names).at(1) == "n[8-10,012]");
}

} // namespace fabricast::test
