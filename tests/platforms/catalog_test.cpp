#include "platforms/machine.hpp"
#include "tests/platforms/jobs.hpp"

namespace fabricast::test {
namespace {

PlatformSummary summary_of(const OptionValues& options, const Words& settings = {}) {
  return open_platform({options}, settings)->summary({options});
}

TEST_CASE("Phoenix has the nodes, cores and GPUs of PACE's table") {
  const PlatformSummary phoenix = summary_of({{"platform", "phoenix"}});
  int cores = 0;
  int gpus = 0;
  int gpu_nodes = 0;
  for (const ClassSummary& each : phoenix.classes) {
    const int count = each.count.value_or(0);
    cores += count * each.cores;
    gpus += count * each.gpus;
    gpu_nodes += each.gpus > 0 ? count : 0;
  }
  CHECK(phoenix.classes.size() == 21);
  CHECK(phoenix.nodes == 1471);
  CHECK(cores == 46992);
  CHECK(gpus == 510);
  CHECK(gpu_nodes == 131);
  CHECK(phoenix.partitions.size() == 2 * 14);
  CHECK(place({{"platform", "phoenix"}, {"partition", "cpu-small-X"}, {"nodes", "1273"}})
            .placed.placement.classes.size() == 5);
}

TEST_CASE("SDumont has the counts and peaks of its TOP500 entries") {
  const PlatformSummary sdumont = summary_of({{"platform", "SDumont"}});
  CHECK(sdumont.nodes == 756 + 376);
  CHECK(sdumont.classes.front().name == "B710");
  CHECK(sdumont.fabrics.size() == 2);

  const Job base = place({{"platform", "sdumont"}, {"partition", "het_scal"}, {"nodes", "756"}});
  CHECK(base->ranks() == 18144);
  CHECK(base->ranks() * base->processor_of(0).vector_peak[0] == near(348.4e12, 1e-3));
  CHECK(place({{"platform", "sdumont"}, {"class", "x1120-gpu"}, {"nodes", "94"}})->ranks() == 376);
}

TEST_CASE("Every built-in value has an origin, and every built-in class runs") {
  for (const std::string& name : catalog_names()) {
    for (const NodeClass& node : Machine(read_description(name)).classes) {
      for (const Key& key : machine_keys()) {
        const Value* value = node.values.find(key.parameter.name);
        CHECK_MESSAGE((value == nullptr || !value->source.empty()), node.name, " ", key.parameter.name);
      }
      const Job job = place({{"platform", name}, {"class", node.name}});
      CHECK(job->ranks() == (node.gpus > 0 ? node.gpus : node.cores));
      CHECK(job.rate(0, job->ranks() - 1) > 1e9);
    }
  }
}

TEST_CASE("The generic machine has as many nodes as asked for") {
  const PlatformSummary generic = summary_of({{"nodes", "64"}});
  CHECK(generic.nodes == 64);
  CHECK(generic.switches == 4 + 2);
  CHECK(generic.classes.front().cores == 64);
  CHECK(generic.classes.front().memory_bytes == 512e9);
  CHECK(generic.classes.front().nic_bandwidth == 12.5e9);
}

TEST_CASE("Settings change every class, or the class or fabric that they name") {
  const auto classes = [](const Words& settings) { return summary_of({{"platform", "sdumont"}}, settings).classes; };
  CHECK(classes({"nic.count=4"}).back().nics == 4);
  CHECK(classes({"b710.node.count=1000"})[0].count == 1000);
  CHECK(classes({"b710.node.count=1000"})[1].count == 198);
  CHECK(classes({"edr.nic.part=ndr"}).back().nic_bandwidth == 50e9);
  CHECK(classes({"edr.nic.part=ndr"}).front().nic == "fdr");
  CHECK(classes({"cpu=epyc-9534"}).front().cores == 128);
  CHECK(classes({"nic.bandwidth=200Gb/s", "nic.part=ndr"}).front().nic_bandwidth == 25e9);
  CHECK(classes({"gpu.part=h100-sxm5"})[1].gpu == "h100-sxm5");
  CHECK(classes({"gpu.part=h100-sxm5"})[0].gpus == 0);
  CHECK(place({}, {"gpu.part=l40s", "gpu.count=4"})->ranks() == 4);

  const Job job = place({{"skew", "0"}}, {"noise.jitter=10%", "mpi.eager-limit=8KiB"});
  CHECK(job->noise.jitter == near(0.1));
  CHECK(job->noise.skew == 0);
  CHECK(job->library_settings == OptionValues{{"mpi.eager-limit", "8KiB"}});
}

TEST_CASE("A job's assumptions are those of its own hardware that the user has not set") {
  const OptionValues on_gpus = {{"platform", "sdumont"}, {"class", "X1120-GPU"}, {"nodes", "2"}};
  const Job job = place(on_gpus);
  CHECK(job.assumes("fabric.taper"));
  CHECK(job.assumes("nvlink.wiring"));
  CHECK_FALSE(job.assumes("cpu.gemm-efficiency"));
  CHECK_FALSE(job.assumes("fabric.leaves-per-pod"));
  CHECK_FALSE(place(on_gpus, {"fabric.taper=2"}).assumes("fabric.taper"));
  CHECK_FALSE(place({{"platform", "sdumont"}}).assumes("nic.count"));
  CHECK_FALSE(place({{"jitter", "0"}}).assumes("noise.jitter"));

  const OptionValues mixed = {{"platform", "sdumont"}, {"partition", "het_scal"}, {"nodes", "756"}};
  const Job before = place(mixed);
  CHECK(before.assumes("B715.nic.count"));
  Words settings;
  for (const Assumption& each : before->assumptions) {
    settings.push_back(each.key + "=" + each.value);
  }
  const Job after = place(mixed, settings);
  CHECK(after->assumptions.empty());
  CHECK(after.latency(0, 18143) == near(before.latency(0, 18143)));
}

TEST_CASE("Bad settings and names are refused with the nearest valid one") {
  CHECK_MENTIONS(job_refusal({{"platform", "sdumond"}}), "did you mean 'sdumont'");
  CHECK_MENTIONS(job_refusal({{"platform", "phoenix"}, {"class", "H200"}}), "did you mean 'GPU-H200-HGX'");
  CHECK_MENTIONS(job_refusal({{"platform", "phoenix"}, {"partition", "cpu-smal"}}), "did you mean 'cpu-small'");
  CHECK_MENTIONS(job_refusal({}, {"nic.bandwith=1Gb/s"}), "did you mean 'nic.bandwidth'");
  CHECK_MENTIONS(job_refusal({}, {"nic.bandwidth=0"}), "--set nic.bandwidth=0: '0' is out of range");
  CHECK_MENTIONS(job_refusal({}, {"nic.bandwidth=200"}), "has no unit");
  CHECK_MENTIONS(job_refusal({}, {"nic.bandwidth"}), "KEY=VALUE");
  CHECK_MENTIONS(job_refusal({}, {"gpu=h200"}), "did you mean 'h200-sxm'");
  CHECK_MENTIONS(job_refusal({}, {"gpu.count=2"}), "name a gpu.part");
  CHECK_MENTIONS(job_refusal({}, {"nod.nic.count=2"}), "did you mean 'node'");
  CHECK_MENTIONS(job_refusal({}, {"node.noise.skew=0"}), "whole machine");
  CHECK_MENTIONS(job_refusal({{"platform", "sdumont"}}, {"B715.fabric.levels=2"}), "as fdr.fabric.levels");
}

} // namespace
} // namespace fabricast::test
