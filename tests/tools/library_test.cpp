#include <algorithm>
#include <sstream>

#include "tests/support.hpp"
#include "tools/run.hpp"

namespace fabricast::test {
namespace {

constexpr double gigabyte = 1e9;

/// From words such as "nodes=2 nic.count=4": a name with a dot is a setting. Noise is off.
Result predict(const std::string& workload, const std::string& words) {
  Job job{workload, {{{"jitter", "0"}, {"skew", "0"}}}};
  std::istringstream stream(words);
  for (std::string word; stream >> word;) {
    const std::string name = word.substr(0, word.find('='));
    if (name.find('.') != std::string::npos) {
      job.settings.push_back(word);
    } else {
      job.options.values[name] = word.substr(name.size() + 1);
    }
  }
  return run(job);
}

bool crosses(const Result& result, const std::string& kind) {
  return std::ranges::count(result.links, kind, &BusyLink::kind) > 0;
}

/// Nodes of eight GPUs on an NVSwitch, with four NICs of 10 GB/s.
const std::string hgx = " platform=phoenix class=GPU-H200-HGX nic.bandwidth=10GB/s nic.efficiency=1 ";

} // namespace

TEST_CASE("two rails double a large message's rate, until PCIe limits it") {
  const std::string large = "bytes=1GB nic.efficiency=1 nic.bandwidth=10GB/s ";
  CHECK(predict("pingpong", large).time_s == near(0.1, 1e-3));
  CHECK(predict("pingpong", large + "nic.count=2").time_s == near(0.05, 1e-3));
  CHECK(predict("pingpong", large + "nic.count=2 mpi.rails=1").time_s == near(0.1, 1e-3));
  CHECK(predict("pingpong", large + "nic.count=2 pcie.generation=2").bottleneck == "pcie");
  CHECK(predict("pingpong", "bytes=8 nic.count=2").time_s == near(predict("pingpong", "bytes=8").time_s, 1e-6));
}

TEST_CASE("GPUs exchange directly or through the host, by path class") {
  const std::string pair = "platform=a100-pcie nodes=1 ranks=2 bytes=1GB ";
  const Result beside = predict("pingpong", pair + "gpus=0,1");
  CHECK_FALSE(crosses(beside, "memory"));
  CHECK(predict("pingpong", pair + "gpus=0,2 bytes=8").time_s >
        predict("pingpong", pair + "gpus=0,2 bytes=8 nccl.peer-limit=SYS").time_s + 0.9e-6);
  CHECK(predict("pingpong", pair + "gpus=0,2").time_s == near(beside.time_s, 1e-3)); // pipelined, so no slower alone
}

TEST_CASE("MPI that is not GPU-aware adds a whole copy at each end") {
  const std::string message = hgx + "library=openmpi bytes=1GB ";
  const Result aware = predict("pingpong", message);
  const Result unaware = predict("pingpong", message + "mpi.gpu-aware=no");
  const double pcie = std::ranges::find(unaware.links, "pcie", &BusyLink::kind)->bandwidth_bytes_per_s;
  CHECK(aware.time_s == near(0.1, 1e-3));
  CHECK(unaware.time_s == near(0.1 + 2 * gigabyte / pcie, 1e-3));
  CHECK(std::ranges::find(unaware.phases, "copies", &TimeShare::name)->time_s > gigabyte / pcie);
}

TEST_CASE("without GPUDirect RDMA a message stops in both hosts") {
  const std::string message = hgx + "bytes=8 nccl.staging-latency=5us ";
  const Seconds added =
      predict("pingpong", message + "nccl.gpudirect-limit=none").time_s - predict("pingpong", message).time_s;
  CHECK(added == near(10e-6, 0.15));
}

TEST_CASE("PXN sends from the destination's rail") {
  const std::string first_to_last = hgx + "nodes=2 bytes=1GB ";
  const auto rails_used = [](const Result& result) {
    return std::ranges::count_if(result.links,
                                 [](const BusyLink& link) { return link.name.find("-0.nic3") != std::string::npos; });
  };
  // Rank 0 is beside NIC 0, and the last rank beside NIC 3.
  CHECK(rails_used(predict("pingpong", first_to_last)) > 0);
  CHECK(rails_used(predict("pingpong", first_to_last + "nccl.pxn=no")) == 0);
}

TEST_CASE("NCCL's rings use every NIC, and every NVLink of a mesh") {
  for (const int nics : {1, 2, 4}) {
    const Result result = predict("allreduce", hgx + "nodes=4 bytes=4GB nic.count=" + std::to_string(nics));
    CHECK(result.algorithms.at(0).algorithm == "ring");
    CHECK(result.time_s == near(2 * 4 * gigabyte * 31 / 32 / (nics * 10e9), 0.01));
  }
  const Result mesh = predict("allreduce", "platform=a100-sxm4 nodes=1 bytes=4GB");
  CHECK(mesh.time_s == near(2 * 4 * gigabyte * 3 / 4 / (3 * mesh.links.at(0).bandwidth_bytes_per_s), 0.01));
}

TEST_CASE("NCCL's ring as one flow a hop agrees with the same ring message by message") {
  const std::string job = hgx + "nodes=6 ranks-per-node=1 bytes=1GB algorithm=ring ";
  // Reductions are fused in NCCL only, so they are taken out of MPI's time.
  const Result expanded = predict("allreduce", job + "library=openmpi");
  const Seconds reducing = std::ranges::find(expanded.phases, "compute", &TimeShare::name)->time_s;
  CHECK(predict("allreduce", job).time_s == near(expanded.time_s - reducing, 0.01));
}

TEST_CASE("NCCL picks trees and LL for small messages, and rings and Simple for large ones") {
  const Result small = predict("allreduce", hgx + "nodes=8 bytes=8");
  CHECK(small.algorithms.at(0).algorithm == "tree");
  CHECK_MENTIONS(small.algorithms.at(0).detail, "LL,");
  CHECK(small.time_s == near(6.8e-6 + 2 * (7 * 0.6e-6 + 3 * 5e-6), 0.08));
  CHECK_MENTIONS(predict("allreduce", hgx + "nodes=8 bytes=4GB").algorithms.at(0).detail, "Simple");
  CHECK_MENTIONS(predict("allreduce", hgx + "nodes=8 bytes=8 nccl.protocol=LL128").algorithms.at(0).detail, "LL128");

  // Each tree has an edge for each node but one, each node a chain of seven; data goes both ways along every edge.
  for (const int nodes : {2, 3, 6, 11}) {
    const Result tree =
        predict("allreduce", hgx + "bytes=8MB algorithm=tree iterations=1 nodes=" + std::to_string(nodes));
    CHECK(tree.bytes == Bytes{8'000'000} * 2 * (nodes * 7 + nodes - 1));
  }
}

TEST_CASE("MPICH reduces inside each node before it crosses the network") {
  const std::string job = "library=mpich nodes=4 ranks-per-node=8 bytes=8 iterations=1 ";
  const Result result = predict("allreduce", job);
  CHECK(result.algorithms.at(0).algorithm == "two-level");
  CHECK(result.messages == 4 * 7 + 4 * 2 + 4 * 7);
  CHECK(predict("allreduce", job + "ranks-per-node=1").algorithms.at(0).algorithm == "recursive-doubling");
}

} // namespace fabricast::test
