#include <set>

#include "tests/platforms/jobs.hpp"

namespace fabricast::test {
namespace {

/// As `nvidia-smi topo -m` prints it, with the distance to the GPU's NIC last.
Words gpu_matrix(const Job& job) {
  Words rows;
  for (Rank from = 0; from < job->ranks(); ++from) {
    std::string row;
    for (Rank to = 0; to < job->ranks(); ++to) {
      row += fmt::format("{} ", name_of(job->path_class(job.endpoint(from), job.endpoint(to))));
    }
    rows.push_back(row.append(name_of(job->endpoints[job.endpoint(from)].nic_distance)));
  }
  return rows;
}

/// How many ranks of the first of two nodes leave through each NIC.
std::multiset<int> ranks_on_nics(const Job& job) {
  std::map<LinkId, int> by_nic;
  for (Rank rank = 0; rank < job->ranks() / 2; ++rank) {
    const std::vector<LinkId> route = job.route(rank, job->ranks() - 1);
    ++by_nic[*std::ranges::find(route, Cause::nic, [&](LinkId link) { return job->links[link].kind; })];
  }
  std::multiset<int> counts;
  for (const auto& [nic, ranks] : by_nic) {
    counts.insert(ranks);
  }
  return counts;
}

TEST_CASE("a100-pcie has the matrix of its source") {
  const Job job = place({{"platform", "a100-pcie"}});
  CHECK(gpu_matrix(job) == Words{"X PIX NODE NODE SYS SYS NODE", "PIX X NODE NODE SYS SYS NODE",
                                 "NODE NODE X PIX SYS SYS NODE", "NODE NODE PIX X SYS SYS NODE",
                                 "SYS SYS SYS SYS X PIX SYS", "SYS SYS SYS SYS PIX X SYS"});
  CHECK(job.route(0, 2)[1] == job.route(1, 3)[1]); // two GPUs behind one uplink
  CHECK(job.rate(0, 1) == near(25.8e9, 0.01));
}

TEST_CASE("A layout gives nested switches and shared host bridges") {
  const Job job = place({}, {"gpu.part=l40s", "gpu.count=4", "pcie.layout=[((gpu0 nic0) (gpu1)) gpu2] gpu3 gpu7"});
  CHECK(gpu_matrix(job) ==
        Words{"X PXB PHB NODE PIX", "PXB X PHB NODE PXB", "PHB PHB X NODE PHB", "NODE NODE NODE X NODE"});
}

TEST_CASE("NVLinks are bonded, directly or through a switch") {
  const BytesPerSecond nvlink = 25e9 * 0.88;
  CHECK(place({{"platform", "a100-sxm4"}}).rate(0, 3) == near(4 * nvlink));
  CHECK(place({{"platform", "sdumont"}, {"class", "X1120-GPU"}}).rate(0, 1) == near(2 * nvlink));

  const Job switched = place({{"platform", "phoenix"}, {"class", "GPU-H200-HGX"}});
  CHECK(switched.rate(0, 1) == near(18 * nvlink));
  CHECK(switched.route(0, 1).front() == switched.route(0, 7).front());

  const Job bridged = place({{"platform", "a100-pcie"}}, {"nvlink.wiring=pairs"});
  CHECK(gpu_matrix(bridged).front() == "X NVL NODE NODE SYS SYS NODE");
  CHECK(bridged.route(0, 3).size() == 5); // four PCIe links and the root complex; never through GPU 1 or 2
}

TEST_CASE("A core's copy limits messages inside a node, but not a NIC's") {
  const Job job = place({{"nodes", "2"}}, {"nic.bandwidth=400Gb/s"});
  CHECK(job.link_names(0, 1) == Words{"node-0.cpu0.memory-read", "node-0.core-copy", "node-0.cpu0.memory-write"});
  CHECK(job->links[job.route(0, 1).front()].bandwidth == near(300e9 * 0.78 / 2));
  CHECK(job.rate(0, 1) == near(11.5e9));
  CHECK(job.rate(0, 63) == near(11.5e9));
  CHECK(job.rate(63, 127) == near(50e9 * 0.984));
  CHECK(job.latency(0, 1) == near(0.13e-6));
  CHECK(job.latency(0, 64) == near(0.7e-6));
}

TEST_CASE("PCIe does not follow the NIC") {
  const OptionValues x1120 = {{"platform", "sdumont"}, {"class", "X1120"}, {"nodes", "48"}, {"ranks-per-node", "1"}};
  CHECK(place(x1120, {"nic.bandwidth=400Gb/s"}).rate(0, 47) == near(15.75e9 * 0.82, 1e-3));
  CHECK(place(x1120, {"nic.bandwidth=400Gb/s", "pcie.generation=5"}).rate(0, 47) == near(50e9 * 0.984));
}

TEST_CASE("Ranks are dealt evenly over all NICs, the nearest first") {
  const OptionValues cpus = {{"nodes", "2"}, {"ranks-per-node", "24"}};
  CHECK(ranks_on_nics(place(cpus, {"nic.count=3"})) == std::multiset{8, 8, 8});
  CHECK(ranks_on_nics(place(cpus, {"nic.count=4"})) == std::multiset{6, 6, 6, 6});
  CHECK(place(cpus, {"nic.count=2"}).route(23, 47).size() == 4); // no socket link
  CHECK(ranks_on_nics(place({{"platform", "a100-pcie"}, {"nodes", "2"}})) == std::multiset{3, 3});

  const OptionValues gpus = {{"platform", "phoenix"}, {"class", "GPU-H200-HGX"}, {"nodes", "2"}};
  CHECK(ranks_on_nics(place(gpus)) == std::multiset{2, 2, 2, 2});
  CHECK(ranks_on_nics(place(gpus, {"nic.count=8"})).count(1) == 8);
  const Job job = place(gpus);
  for (const Seat& seat : job->seats) {
    const Endpoint& gpu = job->endpoints[seat.endpoint];
    CHECK(gpu.nic_distance == PathClass::pix);
    CHECK(job->endpoints[gpu.host].device == Device::cpu);
    CHECK(job->endpoints[gpu.host].node == gpu.node);
    CHECK(job->path_class(seat.endpoint, gpu.host) == PathClass::phb);
  }
}

TEST_CASE("A processor is the rank's share of its node") {
  const BytesPerSecond socket = 59.7e9 * 0.78;
  const auto share = [](const std::string& ranks, const std::string& threads) {
    return place({{"platform", "sdumont"}, {"ranks-per-node", ranks}, {"threads", threads}})->processor_of(0);
  };
  CHECK(share("10", "1").memory_bandwidth == near(socket / 5));
  CHECK(share("10", "1").memory_bytes == near(6.4e9));
  CHECK(share("2", "1").memory_bandwidth == near(10e9));
  CHECK(share("1", "24").memory_bandwidth == near(2 * socket));
  CHECK(share("2", "12").vector_peak[0] == near(230.4e9));
  CHECK(share("2", "12").matrix_peak[2] == near(460.8e9));

  const Job halves = place({{"platform", "sdumont"}, {"class", "B715"}, {"ranks-per-node", "4"}});
  CHECK(halves->processor_of(0).memory_bytes == near(6 * 0x1p30));
  CHECK(halves->processor_of(0).matrix_peak[2] == near(4.29e12 / 2));
  CHECK(halves->path_class(halves.endpoint(0), halves.endpoint(1)) == PathClass::self);
}

TEST_CASE("The cache serves its share of a kernel's footprint, at a core's own rate") {
  const Job job = place({{"platform", "sdumont"}}, {"cpu.cache-per-core=2MB"});
  const auto time_in = [&](double footprint_bytes) {
    return job->processor_of(0).time_of({.memory_bytes = 1e6, .footprint_bytes = footprint_bytes});
  };
  const Seconds from_memory = 1e6 / (59.7e9 * 0.78 / 12);
  const Seconds from_cache = 1e6 / 10e9;
  CHECK(time_in(0) == near(from_memory));
  CHECK(time_in(2e6) == near(from_cache));
  CHECK(time_in(8e6) == near(0.75 * from_memory + 0.25 * from_cache));
}

TEST_CASE("Sockets differ in the rate of their products as a typical normal sample does") {
  const auto efficiencies = [](const std::string& nodes, const std::string& seed) {
    const Job job = place({{"nodes", nodes}, {"ranks-per-node", "4"}, {"seed", seed}},
                          {"cpu.gemm-efficiency=50%", "cpu.gemm-spread=10%"});
    std::vector<double> by_socket;
    for (Rank rank = 0; rank < job->ranks(); rank += 2) {
      by_socket.push_back(job->processor_of(rank).gemm_efficiency);
      CHECK(job->processor_of(rank + 1).gemm_efficiency == by_socket.back());
    }
    return by_socket;
  };
  // The expected least of 10 and of 100 standard normal draws.
  CHECK(std::ranges::min(efficiencies("5", "1")) == near(0.5 * (1 - 0.1 * 1.539), 0.002));
  CHECK(std::ranges::min(efficiencies("50", "1")) == near(0.5 * (1 - 0.1 * 2.508), 0.002));
  CHECK(efficiencies("5", "1") != efficiencies("5", "2"));
  CHECK(std::ranges::is_permutation(efficiencies("5", "1"), efficiencies("5", "2")));
}

} // namespace
} // namespace fabricast::test
