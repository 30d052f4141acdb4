#include "tests/platforms/jobs.hpp"

namespace fabricast::test {
namespace {

std::string file_refusal(const std::string& text) {
  const InputFolder folder;
  return job_refusal({{"platform", folder.write("m.toml", text)}});
}

TEST_CASE("A copy of a catalog file is the same machine") {
  const InputFolder folder;
  const Job copy =
      place({{"platform", folder.write("copy.toml", "\xEF\xBB\xBF" + catalog_text("sdumont"))}, {"nodes", "40"}});
  const Job original = place({{"platform", "sdumont"}, {"nodes", "40"}});
  CHECK(copy.link_names(0, 959) == original.link_names(0, 959));
  CHECK(copy.rate(0, 959) == original.rate(0, 959));
}

TEST_CASE("A file extends another with parts, classes and partitions") {
  const InputFolder folder;
  folder.write("site.toml", R"(extends = "phoenix"
    [classes.GPU-H200-HGX]
    nic.bandwidth = { value = "160 Gb/s", measured = "ib_write_bw" })");
  const std::string path = folder.write("next.toml", R"(extends = "site.toml"
    [gpus.next]
    like = "h200-sxm"
    memory = "288 GB"
    [classes."Next v1.5"]
    like = "GPU-H200-HGX"
    node.count = 20
    gpu.part = "next"
    nic.count = { value = 8, assumed = "the offer is vague" }
    [classes.Swapped]
    like = "Next v1.5"
    nic.part = "hdr100"
    [partitions]
    new = ["GPU-H200-HGX", "next v1.5"])");

  const Job job = place({{"platform", path}, {"class", "next v1.5"}, {"nodes", "20"}}, {"Next v1.5.nic.efficiency=1"});
  CHECK(job->ranks() == 160);
  CHECK(job->processor_of(0).memory_bytes == 288e9);
  CHECK(job.rate(0, 159) == near(20e9));
  CHECK(job.assumes("nic.count"));
  CHECK_MENTIONS(job.link_names(0, 159).front(), "next-v1-5-0.gpu0");
  CHECK(place({{"platform", path}, {"partition", "new"}, {"nodes", "32"}})->ranks() == 256);
  CHECK(place({{"platform", path}, {"class", "swapped"}, {"nodes", "2"}}).rate(0, 15) == near(12.3e9));
}

TEST_CASE("A bad file is refused with its line") {
  const std::string start = "extends = 'generic'\n[classes.node]\n";
  CHECK_MENTIONS(file_refusal(start + "nic.bandwidth = 200 Gb/s"), "m.toml:3: not valid TOML");
  CHECK_MENTIONS(file_refusal(start + "nic.bandwidth = '0 Gb/s'"), "m.toml:3: nic.bandwidth: '0 Gb/s' is out of range");
  CHECK_MENTIONS(file_refusal(start + "nic.bandwidth = '2 Gb/z'"), "did you mean 'GB/s'");
  CHECK_MENTIONS(file_refusal(start + "nic.cont = 2"), "m.toml:3: unknown key 'nic.cont'; did you mean 'nic.count'");
  CHECK_MENTIONS(file_refusal(start + "nic.count = [2]"), "m.toml:3: nic.count takes one number");
  CHECK_MENTIONS(file_refusal(start + "nic.count = { value = 2, asumed = 'x' }"), "did you mean 'assumed'");
  CHECK_MENTIONS(file_refusal(start + "nic.count = { assumed = 'x' }"), "has no value");
  CHECK_MENTIONS(file_refusal(start + "cpu.part = 'xeon-6225'"), "m.toml:3: unknown cpu part");
  CHECK_MENTIONS(file_refusal(start + "like = 'nod'"), "m.toml:3");
  CHECK_MENTIONS(file_refusal(start + "pcie.layout = '(gpu0'"), "m.toml:3: pcie.layout: a bracket is left open");
  CHECK_MENTIONS(file_refusal(start + "[partitions]\nall = ['nodes']"), "m.toml:4: unknown class");
  CHECK_MENTIONS(file_refusal("[class.a]"), "did you mean 'classes'");
  CHECK_MENTIONS(file_refusal("[classes.a]\ncpu.part = 'generic'"), "m.toml:1: class 'a': node.memory is missing");
  CHECK_MENTIONS(file_refusal("format = 2"), "format = 1");
  CHECK_MENTIONS(file_refusal(""), "has no nodes");
  CHECK_MENTIONS(file_refusal("extends = './m.toml'"), "extends itself");
  CHECK_MENTIONS(file_refusal("extends = 'gone.toml'"), "m.toml:1: cannot read the machine file");
}

} // namespace
} // namespace fabricast::test
