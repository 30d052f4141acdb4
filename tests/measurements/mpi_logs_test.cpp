#include <algorithm>

#include "tests/measurements/shelf.hpp"
#include "tools/run.hpp"

namespace fabricast::test {
namespace {

const std::string pairs = R"(# OSU MPI Multiple Bandwidth / Message Rate Test v7.0
# Send Buffer on DEVICE (D) and Receive Buffer on DEVICE (D)
# [ pairs: 4 ] [ window size: 32 ]
# Size                  MB/s        Messages/s
1000                 8000.00        8000000.00
2000                10000.00        5000000.00
)";

const std::string broadcast = R"(# OSU MPI Broadcast Latency Test v7.0
# Datatype: MPI_CHAR.
# Size       Avg Latency(us)   Min Latency(us)   Max Latency(us)  Iterations
4                       2.00              1.00              3.25        1000
8                       2.50              1.00             14.75        1000
)";

const std::string imb = R"(# Calling sequence was:
# ./IMB-MPI1 PingPong Alltoall Biband Exchange
# Benchmarking PingPong
# #processes = 2
# ( 6 additional processes waiting in MPI_Barrier)
#---------------------------------------------------
       #bytes #repetitions      t[usec]   Mbytes/sec
            0         1000         0.25         0.00
         1000         1000        10.50        95.24

# Benchmarking Multi-Alltoall
# ( 2 groups of 4 processes each running simultaneous )
# Group  0:     0    1    2    3
#
# Group  1:     4    5
#               6    7
#---------------------------------------------------
       #bytes #repetitions  t_min[usec]  t_max[usec]  t_avg[usec]
            0         1000         0.05         0.06         0.05
           64         1000         7.00         9.00         8.00
          128 out-of-mem.; needed X=   2.001 GB; use flag "-mem X" or MAX_MEM_USAGE>=X (IMB_mem_info.h)

# Benchmarking Biband
# #processes = 8
       #bytes #repetitions   Mbytes/sec      Msg/sec
          500         1000      1000.00      2000000
         1000         1000      1600.00      1600000

# Benchmarking Exchange
# #processes = 8
       #bytes #repetitions  t_min[usec]  t_max[usec]  t_avg[usec]   Mbytes/sec
           64         1000         7.00         9.00         8.00        28.44

# All processes entering MPI_Finalize
)";

std::string on_hosts(const std::string& hosts) {
  std::string text = "[0] MPI startup(): Rank    Pid      Node name  Pin cpu\n";
  for (std::size_t rank = 0; rank < hosts.size(); ++rank) {
    text += fmt::format("[0] MPI startup(): {}  123{}  node-{}  {{0}}\n", rank, rank, hosts[rank]);
  }
  return text + broadcast;
}

} // namespace

TEST_CASE("OSU's rates become the time of one message of each sender") {
  const std::string one_way = "# OSU MPI Bandwidth Test v7.0\n# Size Bandwidth (MB/s)\n4000 1000.00\n";
  CHECK(read_text(one_way, ":nodes=2").measurements.at(0).measured_s == near(4e-6));
  const Measurement both = read_text(changed(one_way, "MPI ", "MPI Bi-Directional "), ":nodes=1").measurements.at(0);
  CHECK(both.measured_s == near(8e-6));
  CHECK_MENTIONS(job_text(both), "nodes=1 pairs=1 ranks=2 ranks-per-node=2 ways=both");

  const Measurement many = read_text(pairs, ":nodes=2", {"", {{{"library", "nccl"}}}}).measurements.at(1);
  CHECK(many.measured_s == near(4 / 5e6));
  CHECK(job_text(many) ==
        "bandwidth bytes=2000 device=gpu library=openmpi nodes=2 pairs=4 ranks=8 ranks-per-node=4 ways=one window=32 ");
  CHECK_MENTIONS(refusal_of(changed(pairs, "DEVICE (D)", "HOST (H)"), ":nodes=2"), "at one end only");
}

TEST_CASE("a log that prints a prediction's figures is read as that prediction's time") {
  for (const auto& [title, ways, ranks] :
       {std::tuple("Bandwidth", "one", 2), std::tuple("Bi-Directional Bandwidth", "both", 2),
        std::tuple("Multiple Bandwidth / Message Rate", "one", 8)}) {
    const Result result = run({"bandwidth", {{{"nodes", "2"}, {"ranks", std::to_string(ranks)}, {"ways", ways}}}});
    const Measurement row =
        read_text(fmt::format("# OSU MPI {} Test\n# [ pairs: {} ] [ window size: 64 ]\n65536 {:.2f} {:.2f}\n", title,
                              ranks / 2, result.figures.at("bandwidth_bytes_per_s") / 1e6,
                              result.figures.at("messages_per_s")),
                  ":nodes=2")
            .measurements.at(0);
    CHECK(row.measured_s == near(result.time_s, 1e-5));
    CHECK(run(row.job).time_s == result.time_s);
  }
}

TEST_CASE("IMB's ping-pong stays inside the first of several full nodes") {
  const Result result = run(read_text(imb, ":nodes=2").measurements.at(1).job);
  REQUIRE(!result.links.empty());
  for (const BusyLink& link : result.links) {
    CHECK_MENTIONS(link.name, "node-0.cpu0");
  }
}

TEST_CASE("OSU's collectives take the slowest rank where it is printed") {
  CHECK(read_text(broadcast, ":nodes=2:ranks=8").measurements.at(1).measured_s == near(14.75e-6));
  const std::string averages =
      "# OSU MPI-CUDA Reduce Latency Test v7.0\n# Size Avg Latency(us) Validation\n4 2.00 Pass\n";
  CHECK_MENTIONS(refusal_of(averages, ":nodes=2:ranks=8"), "-f");
  const MeasurementFile file =
      read_text(changed(averages, "Reduce", "Allreduce") + "8 2.00 Fail\n", ":nodes=2:ranks=8");
  REQUIRE(file.measurements.size() == 1);
  CHECK_MENTIONS(job_text(file.measurements[0]), "allreduce bytes=4 device=gpu library=openmpi");
  CHECK_MENTIONS(left_out(file), "line 4: the data failed");
  CHECK_MENTIONS(refusal_of("# OSU MPI_Put Latency Test v7.0\n8 1.00\n"), "one-sided");
}

TEST_CASE("Intel MPI's table of ranks says where they ran, whatever the options") {
  CHECK_MENTIONS(job_text(read_text(on_hosts("aabbc"), ":nodes=1").measurements.at(0)),
                 "library=mpich nodes=3 ranks=5 ranks-per-node=2");
  CHECK_MENTIONS(job_text(read_text(on_hosts("abab")).measurements.at(0)), "nodes=2 placement=cyclic ranks=4");
  CHECK_MENTIONS(refusal_of(on_hosts("abba")), "--hostfile");
}

TEST_CASE("one file may hold several runs, amid labels and other output") {
  const MeasurementFile file = read_text(
      "Loading modules\n 0: # OSU MPI Latency Test v7.0\n 0: # Size Latency (us)\n 0: 8 1.50\n 1: a warning\n"
      "[1,0]<stdout>:16 1.75\nA matrix\n0 25.00\n64 12.00\n" +
          broadcast + imb,
      ":nodes=2:ranks=8");
  CHECK(file.kind == "osu_latency, osu_bcast, IMB");
  CHECK(file.measurements.size() == 2 + 2 + 5);
}

TEST_CASE("IMB's tables keep their idle ranks and their groups") {
  const MeasurementFile file = read_text(imb, ":ranks-per-node=4");
  REQUIRE(file.measurements.size() == 5);
  CHECK(job_text(file.measurements[1]) ==
        "pingpong bytes=1000 device=cpu group-size=2 groups=1 library=openmpi nodes=2 ranks=8 ranks-per-node=4 ");
  CHECK(file.measurements[1].measured_s == near(10.5e-6));
  CHECK_MENTIONS(job_text(file.measurements[2]), "alltoall bytes=64 device=cpu group-size=4 groups=2");
  CHECK(file.measurements[2].measured_s == near(9e-6));
  CHECK_MENTIONS(job_text(file.measurements[3]), "ways=both window=64");
  CHECK(file.measurements[3].measured_s == near(8 / 2e6));
  for (const char* reason : {"line 19: with no data", "line 21: IMB gave up", "line 29: no workload"}) {
    CHECK_MENTIONS(left_out(file), reason);
  }
  CHECK_MENTIONS(refusal_of(imb, ":nodes=2:ranks-per-node=8"), "do not make 2 nodes of 8");
  CHECK_MENTIONS(left_out(read_text(changed(imb, "1    2", "2    1"), ":nodes=2")), "not consecutive");
}

TEST_CASE("an MPI log that is cut anywhere gives only its complete rows") {
  check_every_cut(pairs, ":nodes=2");
  check_every_cut(broadcast, ":nodes=2:ranks=8");
  check_every_cut(imb, ":nodes=2");
  CHECK_MENTIONS(left_out(read_text(pairs.substr(0, pairs.size() - 6), ":nodes=2")), "line 6: the row is cut off");
  CHECK(read_text(pairs.substr(0, pairs.size() - 1), ":nodes=2").measurements.size() == 2);
  CHECK_MENTIONS(left_out(read_text(imb.substr(0, imb.find("# Benchmarking Biband")), ":nodes=2")), "did not finish");
}

TEST_CASE("a log with decimal commas gives the same rows, and one with thousands separators says what it lost") {
  const std::string said = ":nodes=2:ranks=8";
  for (const std::string& text : {pairs, broadcast, imb}) {
    const MeasurementFile plain = read_text(text, said);
    const MeasurementFile file = read_text(with_decimal_commas(text), said);
    CHECK(std::ranges::equal(file.measurements, plain.measurements, {}, &Measurement::measured_s,
                             &Measurement::measured_s));
    CHECK(file.left_out == plain.left_out);
  }
  CHECK_MENTIONS(left_out(read_text(changed(pairs, "\n2000", "\n2,000"), said)), "line 6: the comma");
}

TEST_CASE("perftest's megabyte is binary, and its jobs have no MPI protocol") {
  const std::string text = R"(                    RDMA_Write BW Test
 TX depth        : 256
 local address: LID 0x01 QPN 0x0001 PSN 0x1
 remote address: LID 0x02 QPN 0x0002 PSN 0x2
 #bytes     #iterations    BW peak[MB/sec]    BW average[MB/sec]   MsgRate[Mpps]
 64         5000           200.00             190.00               3.112960
 1048576    5000           11000.00           10000.00             0.010000
 1048576    5000           11000.00           10000.00             0.010000
)";
  const MeasurementFile file = read_text(text);
  REQUIRE(file.measurements.size() == 1);
  CHECK(file.measurements[0].measured_s == near(1e-4));
  CHECK_MENTIONS(job_text(file.measurements[0]), "window=256 mpi.eager-limit=0 mpi.rails=1 mpi.handshake-overhead=0");
  const std::string on_gpus = "allocated GPU buffer address at 0x1\n" + changed(text, "average[MB", "average[Gb");
  const Measurement both = read_text(changed(on_gpus, "Write", "Write Bidirectional")).measurements.at(0);
  CHECK(both.measured_s == near(2 * 8 * 1048576 / 1e13));
  CHECK_MENTIONS(job_text(both), "device=gpu");
  CHECK_MENTIONS(refusal_of(changed(text, "LID 0x02", "LID 0x01")), "loopback");
  CHECK(read_text(changed(text, "LID 0x02", "LID 0x01"), ":nodes=2").measurements.size() == 1);
  check_every_cut(text);

  const Measurement read =
      read_text(
          "RDMA_Read Latency Test\n#bytes #iterations t_min[usec] t_max[usec] t_typical[usec] t_avg[usec]\n"
          "2 1000 1.90 9.00 2.00 2.10\n")
          .measurements.at(0);
  CHECK(read.measured_s == near(2e-6));
  CHECK_MENTIONS(job_text(read), "mpi.handshake-latencies=1");
}

} // namespace fabricast::test
