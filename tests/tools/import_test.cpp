#include <nlohmann/json.hpp>

#include "tests/support.hpp"
#include "tests/tools/scratch.hpp"

namespace fabricast::test {
namespace {

using Json = nlohmann::json;

struct WithFixtures : Scratch {
  WithFixtures() { output_of("cp '" FABRICAST_SOURCE_DIR "'/tests/platforms/import/fixtures/* ."); }
};

/// Two sockets of one core, and on the second a GPU and a NIC behind a switch.
const char* const make_sys = R"(
for cpu in 0 1; do
  mkdir -p sys/devices/system/cpu/cpu$cpu/topology
  echo $((8 * cpu)) > sys/devices/system/cpu/cpu$cpu/topology/physical_package_id
  echo $cpu > sys/devices/system/cpu/cpu$cpu/topology/thread_siblings_list
done
mkdir -p sys/bus/pci/devices sys/class/infiniband/mlx5_0/ports/1 proc tools
device() {
  at=$PWD/sys/devices/pci0000:80/0000:80:01.0/0000:81:00.0/0000:82:0$1.0/0000:8$1:00.0
  mkdir -p $at/$5; ln -s $at sys/bus/pci/devices/
  echo $2 > $at/class; echo $3 > $at/vendor; echo $4 > $at/device; echo 1 > $at/numa_node; echo 1 > $at/local_cpulist
}
device 3 0x030200 0x10de 0x20b2 ""
device 4 0x020700 0x15b3 0x101b infiniband/mlx5_0
(cd sys/class/infiniband/mlx5_0/ports/1; echo '4: ACTIVE' > state; echo '200 Gb/sec (4X HDR)' > rate; echo InfiniBand > link_layer)
echo 'model name : AMD EPYC 7543 32-Core Processor' > proc/cpuinfo
echo 'MemTotal:   62500000 kB' > proc/meminfo
for tool in lstopo lstopo-no-graphics nvidia-smi ibstat scontrol sinfo; do ln -s /bin/false tools/$tool; done
)";

} // namespace

TEST_CASE_FIXTURE(WithFixtures, "an import accounts for itself, and its hosts go in hostfiles") {
  const std::string command = "fabricast import slurm.conf ibnetdiscover.txt ibroute.txt matrix.txt -o lab.toml";
  const std::string account = output_of(command);
  CHECK_MENTIONS(account, "Wrote lab.toml: 3 nodes, 3 switches");
  CHECK_MENTIONS(account, "matrix.txt:2: nvidia-smi topo -m: 4 GPUs");
  CHECK_MENTIONS(account, "cpu.part = generic: no file names the CPU\n    settled by: lstopo");
  const Json json = Json::parse(output_of(command + " --json"));
  CHECK(json["nodes"] == 3);
  CHECK(json["switches"] == 3);
  CHECK(json["classes"][1]["gpus"] == 4);
  write("hosts", "cn02.example.org:3\ngpu01:1\n");
  CHECK(Json::parse(output_of("fabricast run fft --platform lab.toml --hostfile hosts --json"))["nodes"] == 2);
  CHECK_MENTIONS(output_of("fabricast platform show lab.toml"), "GPU2  NV1   SYS   X     PHB   NODE  1");
}

TEST_CASE_FIXTURE(WithFixtures, "a failed import leaves the output as it was") {
  write("old.toml", "precious");
  write("letter.txt", "Dear all, the cluster is down.\n");
  output_of(
      "sed 's/ cpuset=\"[^\"]*\"//' lstopo.xml > broken.xml; tar -czf all.tgz *.txt; head -c 500 all.tgz > cut.tgz");
  for (const char* files : {"matrix.txt nccl.xml", "letter.txt", "missing.txt", "broken.xml", "cut.tgz", "old.toml",
                            "matrix.txt --set node.sockets=99", "matrix.txt --nodes 0"}) {
    CAPTURE(files);
    CHECK(shell(std::string("fabricast import -o old.toml ") + files).status == 2);
    CHECK(read_file(folder() / "old.toml") == "precious");
  }
}

TEST_CASE_FIXTURE(WithFixtures, "a machine file that was edited is kept, and one that was not is simply replaced") {
  write("runs.csv", "workload,bytes,nodes,ranks,time_s\npingpong,8,2,2,3us\n");
  for (const std::string command : {"import matrix.txt", "calibrate runs.csv --fit nic.latency"}) {
    CAPTURE(command);
    const std::string again = "fabricast " + command + " -o m.toml";
    CHECK(output_of("rm -f m.*; fabricast import slurm.conf -o m.toml >/dev/null; " + again + " >/dev/null; ls m.*") ==
          "m.toml\n");
    const std::string fresh = read_file(folder() / "m.toml");
    const std::string edited = output_of("sed -i '1s/^/# mine/' m.toml; chmod 600 m.toml; cat m.toml");
    CHECK_MENTIONS(output_of(again), "kept as m.old-1.toml");
    write("m.toml", "short");
    CHECK_MENTIONS(Json::parse(output_of(again + " --json"))["notes"].back(), "kept as m.old-2.toml");
    CHECK(read_file(folder() / "m.toml") == fresh);
    CHECK(read_file(folder() / "m.old-1.toml") == edited);
    CHECK(output_of("cat m.old-2.toml; stat -c %a m.old-1.toml") == "short600\n");
  }
}

TEST_CASE_FIXTURE(Scratch, "names stay text in TOML, XML and SVG") {
  write("odd.md", "| Class | Nodes | Cores |\n|--|--|--|\n| <b>\"]&lt;\\N x | 2 | 4 |\n");
  write("odd.conf", "SwitchName=<s>\"& Nodes=<n>\"'&[1-2]\n");
  const Json json = Json::parse(output_of("fabricast import odd.md odd.conf -o odd.toml --json"));
  CHECK(json["classes"][0]["name"] == "<b>\"]&lt;\\N x");
  output_of("fabricast platform show odd.toml --svg odd.svg && fabricast platform export odd.toml -o odd.xml");
  CHECK_MENTIONS(read_file(folder() / "odd.svg"), "&lt;b&gt;&quot;]&amp;lt;\\N x");
  CHECK(Json::parse(output_of("fabricast run fft --platform odd.xml --hostfile odd.hosts --json"))["ranks"] == 4);
}

TEST_CASE_FIXTURE(Scratch, "a thousand nodes are drawn as a few boxes, with rates") {
  output_of("fabricast platform show a100-sxm4 --nodes 1024 --svg big.svg");
  const std::string svg = read_file(folder() / "big.svg");
  for (const char* label : {"64 switches", "1024 nodes", "2048 x 100 Gb/s", "88 GB/s"}) {
    CHECK_MENTIONS(svg, label);
  }
  CHECK(std::stoi(output_of("grep -c '<text' big.svg")) < 60);
}

TEST_CASE_FIXTURE(Scratch, "the gather script describes this computer") {
  CHECK_MENTIONS(output_of("fabricast kit kit && bash kit/gather.sh"), "Ask an administrator");
  const Json json = Json::parse(output_of("fabricast import fabricast-*.tar.gz -o here.toml --json"));
  CHECK(json["classes"][0]["cores"] >= 1);
  CHECK(Json::parse(output_of("fabricast run fft --platform here.toml --size 32 --json"))["time_s"] > 0);
}

TEST_CASE_FIXTURE(Scratch, "the gather script needs no tool but /sys") {
  write("make-sys", make_sys);
  output_of(
      "sh make-sys && fabricast kit kit && PATH=$PWD/tools:$PATH FABRICAST_SYS=sys FABRICAST_PROC=proc bash "
      "kit/gather.sh");
  const Json json = Json::parse(output_of("fabricast import fabricast-*.tar.gz -o there.toml --json"));
  const Json& node = json["classes"][0];
  CHECK(node["sockets"] == 2);
  CHECK(node["cores"] == 2);
  CHECK(node["memory_bytes"] == 64e9);
  CHECK(node["cpu"] == "epyc-7543");
  CHECK(node["gpu"] == "a100-sxm4-80gb");
  CHECK(node["nic"] == "hdr");
  CHECK(json["matrix"]["paths"][0][1] == "PIX");
  CHECK(json["matrix"]["sockets"][0] == 1);
}

} // namespace fabricast::test
