#include "tests/tools/predict.hpp"

namespace fabricast::test {
namespace {

constexpr Seconds microsecond = 1e-6;

/// NVLink and NICs as fast as they are rated, with nothing but the wires' latency. Later words override these.
const std::string bare = hgx +
                         "nccl.call-overhead=0 nccl.channel-overhead=0 nccl.send-overhead=0 nccl.receive-overhead=0 "
                         "nccl.gpu-latency=0 nccl.proxy-latency=0 nccl.ll-step=0 nccl.ll128-step=0 nccl.simple-step=0 "
                         "nccl.channel-rate=1EB/s nccl.ll-channel-rate=1EB/s nccl.peer-efficiency=1 "
                         "nvlink.efficiency=1 ";

Seconds time_of(const std::string& workload, const std::string& words) {
  return predict(workload, bare + words).time_s;
}

/// How many times a latency lies on the critical path.
double times_paid(const std::string& key, const std::string& workload, const std::string& words) {
  return (time_of(workload, words + " " + key + "=200us") - time_of(workload, words + " " + key + "=100us")) /
         (100 * microsecond);
}

} // namespace

TEST_CASE("NCCL's rings use every NIC, and every NVLink of a mesh") {
  for (const int nics : {1, 2, 4}) {
    const Result result = predict("allreduce", hgx + "nodes=4 bytes=4GB nic.count=" + std::to_string(nics));
    CHECK(result.algorithms.at(0).algorithm == "ring");
    CHECK(result.time_s == near(2 * 4 * gigabyte * 31 / 32 / (nics * 10e9), 0.01));
  }
  const Result mesh =
      predict("allreduce", "platform=a100-sxm4 nodes=1 bytes=4GB nccl.simple-step=0 nccl.peer-efficiency=90%");
  CHECK(mesh.time_s == near(2 * 4 * gigabyte * 3 / 4 / (3 * 0.9 * mesh.links.at(0).bandwidth_bytes_per_s), 0.01));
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
  CHECK_MENTIONS(predict("allreduce", hgx + "nodes=8 bytes=4GB").algorithms.at(0).detail, "Simple");
  CHECK_MENTIONS(predict("allreduce", hgx + "nodes=8 bytes=8 nccl.protocol=LL128").algorithms.at(0).detail, "LL128");

  // Each tree has an edge for each node but one, each node a chain of seven; data goes both ways along every edge.
  for (const int nodes : {2, 3, 6, 11}) {
    const Result tree =
        predict("allreduce", hgx + "bytes=8MB algorithm=tree iterations=1 nodes=" + std::to_string(nodes));
    CHECK(tree.bytes == Bytes{8'000'000} * 2 * (nodes * 7 + nodes - 1));
  }
}

TEST_CASE("a small allreduce pays for each step of its ring, or for each hop up and down its tree") {
  const std::string ring = "nodes=4 bytes=8 algorithm=ring";
  CHECK(times_paid("nccl.ll-step", "allreduce", ring) == near(2 * 31, 1e-3));
  CHECK(times_paid("nccl.proxy-latency", "allreduce", ring) == near(2 * 4, 1e-3));
  CHECK(times_paid("nccl.simple-step", "allgather", "nodes=1 bytes=64 nccl.protocol=Simple") == near(7, 1e-3));
  const std::string tree = "nodes=8 bytes=8 algorithm=tree nccl.protocol=LL128";
  CHECK(times_paid("nccl.ll128-step", "allreduce", tree) == near(2 * (7 + 3), 1e-3));
  CHECK(times_paid("nccl.proxy-latency", "allreduce", tree) == near(2 * 3, 1e-3));
  CHECK(times_paid("nvlink.latency", "allreduce", tree) == near(2 * 7, 1e-3));
  CHECK(times_paid("fabric.hop-latency", "allreduce", tree) >= 2 * 3);
}

TEST_CASE("a collective starts as many channels as it can fill, and pays for each") {
  const auto channels = [](const std::string& workload, const std::string& words) {
    return times_paid("nccl.channel-overhead", workload, words);
  };
  CHECK(channels("allreduce", "nodes=1 nccl.protocol=LL bytes=32KiB") < 1e-3);
  CHECK(channels("allreduce", "nodes=1 nccl.protocol=LL bytes=256KiB") == near(8, 1e-3));
  CHECK(channels("allreduce", "nodes=1 bytes=1GB") == near(32, 1e-3));
  CHECK(channels("allreduce", "nodes=2 bytes=1GB") == near(2 * 4, 1e-3));
  CHECK(channels("alltoall", "nodes=1 bytes=64") == near(7, 1e-3));
}

TEST_CASE("slow channels limit a ring, and LL's flags double its bytes") {
  const std::string ring = "bytes=1GB algorithm=ring ";
  CHECK(time_of("allreduce", ring + "nodes=1 nccl.channel-rate=1GB/s") == near(2.0 * 7 / 8 / 32, 0.01));
  CHECK(time_of("allreduce", ring + "nodes=2 nccl.protocol=LL") == near(2 * 2.0 * 15 / 16 / 40, 0.01));
  CHECK(time_of("alltoall", "nodes=2 bytes=16GB nccl.network-efficiency=50%") == near(8 * 8 / 20.0, 0.01));
}

TEST_CASE("a small ring under LL has few threads, which move a word at a time") {
  const Seconds one_word_each = time_of("bcast", "nodes=1 bytes=512");
  CHECK(one_word_each == near(0.52 * microsecond, 0.01));
  CHECK(time_of("bcast", "nodes=1 bytes=4KiB") == near(8 * one_word_each, 0.01));
  CHECK(time_of("bcast", "nodes=1 bytes=16KiB") == near(8 * one_word_each, 0.01)); // with four times the threads
}

TEST_CASE("broadcasts on one ring overlap, but on several each waits for most of the way round") {
  for (const char* workload : {"bcast", "reduce"}) {
    const std::string small = "nodes=6 bytes=8 nccl.call-overhead=5us";
    CHECK(time_of(workload, small + " nccl.proxy-latency=100us") == near(5 * microsecond, 0.01));
    CHECK(times_paid("nccl.proxy-latency", workload, "nodes=6 bytes=8MB iterations=1") == near(6, 1e-3));
    CHECK(times_paid("nccl.proxy-latency", workload, "nodes=6 bytes=8MB") == near(6 * 3.0 / 4, 1e-3));
  }
  CHECK(times_paid("nccl.proxy-latency", "bcast", "nodes=6 bytes=8 iterations=1") == near(5, 1e-3));
}

TEST_CASE("a broadcast is stored and forwarded at each NIC, a chunk at a time") {
  const std::string lone = "nodes=5 ranks-per-node=1 nccl.protocol=Simple iterations=1 ";
  constexpr double chunk_bytes = 2 * 524288; // of both channels
  for (const int chunks : {1, 64}) {
    CHECK(time_of("bcast", lone + "bytes=" + std::to_string(chunks) + "MiB") ==
          near((chunks + 3) * chunk_bytes / 10e9, 0.02));
  }
  CHECK(time_of("bcast", "nodes=5 ranks-per-node=1 bytes=1MiB") == near(chunk_bytes / 10e9, 0.1)); // in a steady loop
}

TEST_CASE("HPL-AI connects the channels of its row and its column once") {
  const auto lu_time = [](const std::string& words) {
    return predict("hpl-ai", hgx + "n=40000 nb=1000 " + words).figures.at("lu_time_s");
  };
  CHECK(lu_time("grid=2x4 nccl.connect-time=0.1s") - lu_time("grid=2x4 nccl.connect-time=0") == near(2 * 3.2, 0.01));
  CHECK(lu_time("grid=1x8 nccl.connect-time=0.1s") - lu_time("grid=1x8 nccl.connect-time=0") == near(3.2, 0.01));
}

} // namespace fabricast::test
