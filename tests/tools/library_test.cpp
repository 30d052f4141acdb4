#include "tests/tools/predict.hpp"

namespace fabricast::test {

TEST_CASE("two rails double a large message's rate, until PCIe limits it") {
  const std::string large = "bytes=1GB nic.efficiency=1 nic.bandwidth=10GB/s ";
  CHECK(predict("pingpong", large).time_s == near(0.1, 1e-3));
  CHECK(predict("pingpong", large + "nic.count=2").time_s == near(0.05, 1e-3));
  CHECK(predict("pingpong", large + "nic.count=2 mpi.rails=1").time_s == near(0.1, 1e-3));
  CHECK(predict("pingpong", large + "nic.count=2 pcie.generation=2").bottleneck == "pcie");
  CHECK(predict("pingpong", "bytes=8 nic.count=2").time_s == near(predict("pingpong", "bytes=8").time_s, 1e-6));
}

TEST_CASE("GPUs exchange directly or through the host, by path class") {
  const std::string pair = "platform=a100-pcie nodes=1 ranks=2 bytes=1GB nccl.peer-efficiency=1 ";
  const Result beside = predict("pingpong", pair + "gpus=0,1");
  CHECK_FALSE(crosses(beside, "memory"));
  CHECK(predict("pingpong", pair + "gpus=0,2 bytes=8").time_s >
        predict("pingpong", pair + "gpus=0,2 bytes=8 nccl.peer-limit=SYS").time_s + 0.9e-6);
  // Staging is pipelined, so only its efficiency slows a lone message.
  CHECK(predict("pingpong", pair + "gpus=0,2 nccl.staging-efficiency=50%").time_s == near(2 * beside.time_s, 1e-3));
}

TEST_CASE("a root complex slows peers, and a second socket slows them more") {
  const std::string pair =
      "platform=a100-pcie nodes=1 ranks=2 bytes=1GB library=openmpi mpi.peer-limit=SYS pcie.generation=3 ";
  const auto rate = [&](const std::string& gpus) { return gigabyte / predict("pingpong", pair + gpus).time_s; };
  CHECK(rate("gpus=0,1") == near(15.76e9 * 0.82, 1e-3));
  CHECK(rate("gpus=0,2") == near(10.28e9, 0.02)); // as measured on four such cards
  CHECK(rate("gpus=0,4") == near(8.1e9, 0.02));
  CHECK(rate("gpus=0,4 mpi.peer-limit=none") == near(rate("gpus=0,1"), 1e-3)); // host memory is no peer
}

TEST_CASE("a NIC that reads GPU memory slowly still reads host memory at its full rate") {
  const std::string message = hgx + "bytes=1GB nic.gpudirect-efficiency=40% ";
  CHECK(predict("pingpong", message).time_s == near(0.25, 1e-3));
  CHECK(predict("pingpong", message + "nccl.gpudirect-limit=none").time_s == near(0.1, 1e-3));
}

TEST_CASE("packing on a GPU reaches a part of its memory bandwidth") {
  const Result result = predict("fft", hgx +
                                           "nodes=1 size=1024 grid=8x1 direction=forward gpu.launch=0 "
                                           "gpu.memory-efficiency=1 gpu.packing-efficiency=25%");
  const double box_bytes = 1024.0 * 1024 * 1024 * 16 / 8;
  CHECK(std::ranges::find(result.phases, "packing", &TimeShare::name)->time_s == near(4 * box_bytes / 1.2e12));
  CHECK(predict("memcpy", hgx + "ranks=1 bytes=12GB gpu.memory-efficiency=1").time_s == near(24e9 / 4.8e12, 1e-3));
}

TEST_CASE("a job on GPUs leans on the CPU's values only if it computes there") {
  const auto leans_on_cpu = [](const std::string& panel) {
    const Result result = predict("hpl", "platform=a100-sxm4 nodes=1 n=20000 panel=" + panel);
    return std::ranges::count(result.assumptions, "cpu.gemm-efficiency", &LeanedOn::key) > 0;
  };
  CHECK(leans_on_cpu("cpu"));
  CHECK_FALSE(leans_on_cpu("gpu"));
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

TEST_CASE("MPICH reduces inside each node before it crosses the network") {
  const std::string job = "library=mpich nodes=4 ranks-per-node=8 bytes=8 iterations=1 ";
  const Result result = predict("allreduce", job);
  CHECK(result.algorithms.at(0).algorithm == "two-level");
  CHECK(result.messages == 4 * 7 + 4 * 2 + 4 * 7);
  CHECK(predict("allreduce", job + "ranks-per-node=1").algorithms.at(0).algorithm == "recursive-doubling");
}

} // namespace fabricast::test
