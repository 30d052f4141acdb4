#include "tests/measurements/shelf.hpp"

namespace fabricast::test {
namespace {

const std::string new_columns = "size count type redop root time algbw busbw #wrong time algbw busbw #wrong";

std::string nccl_log(const std::string& rows, const std::string& columns = new_columns, int ranks = 4) {
  std::string text = "# nThread 1 nGpus 1 minBytes 8 maxBytes 4096 step: 2(factor)\n# Using devices\n";
  for (int rank = 0; rank < ranks; ++rank) {
    text += fmt::format("#  Rank {} Group  0 Pid 10{} on host{} device {} [0x07] A GPU\n", rank, rank, rank / 2,
                        rank % 2 * 3);
  }
  return text + "#  " + columns + "\n" + rows + "\n# Avg bus bandwidth    : 1.5\n";
}

std::string collective_of(const std::string& row, const std::string& columns = new_columns) {
  return read_text(nccl_log(row, columns)).measurements.at(0).job.workload;
}

const std::string p2p = R"([P2P (Peer-to-Peer) GPU Bandwidth Latency Test]
Device=0 CAN Access Peer Device=1
Device=1 CANNOT Access Peer Device=0
Unidirectional P2P=Enabled Bandwidth (P2P Writes) Matrix (GB/s)
   D\D     0      1
     0 800.00  20.00
     1  10.00 800.00
Bidirectional P2P=Disabled Bandwidth Matrix (GB/s)
   D\D     0      1
     0 810.00  16.00
     1  16.00 810.00
P2P=Enabled Latency (P2P Writes) Matrix (us)
   GPU     0      1
     0   2.50   1.90
     1   1.90   2.75

   CPU     0      1
     0   3.00   2.00
     1   2.00   3.00
)";

const std::string nvbandwidth = R"(nvbandwidth Version: v0.7
Running device_to_host_memcpy_ce.
memcpy CE CPU(row) <- GPU(column) bandwidth (GB/s)
           0         1
 0     25.00     12.50

Running host_to_all_bidirectional_memcpy_ce.
memcpy CE CPU(row) <-> GPU(column) bandwidth (GB/s)
           0         1
 0     10.00      8.00

Running device_to_device_memcpy_write_ce.
memcpy CE GPU(row) <- GPU(column) bandwidth (GB/s)
           0         1
 0       N/A    200.00
 1    250.00       N/A

Running host_to_device_memcpy_sm.
memcpy SM CPU(row) -> GPU(column) bandwidth (GB/s)
           0         1
 0     24.00     12.00
)";

} // namespace

TEST_CASE("nccl-tests says where it ran, and its out-of-place time counts") {
  const std::string text = nccl_log(
      "host0:1:1 [0] NCCL INFO NCCL_ALGO set by environment to Tree\n"
      "0 0 float sum -1 1.00 0.00 0.00 0 1.00 0.00 0.00 0\n"
      "2048 512 float sum -1host0:1:1 [0] NCCL INFO Launch mode Parallel\n"
      "4096 1024 float sum -1 host0:1:1 [0] NCCL INFO Launch mode Parallel\n"
      "   20.50 0.20 0.30 0 19.00 0.21 0.32 0\n"
      "8192 2048 float sum -1 22.00 0.37 0.56 7 21.00 0.39 0.59 0");
  const MeasurementFile file = read_text(text, ":nodes=9");
  REQUIRE(file.measurements.size() == 1);
  CHECK(job_text(file.measurements[0]) ==
        "allreduce algorithm=tree bytes=4096 device=gpu gpus=0,3 library=nccl nodes=2 ranks=4 ranks-per-node=2 ");
  CHECK(file.measurements[0].measured_s == near(20.5e-6));
  CHECK_MENTIONS(left_out(file), "came out wrong");
  check_every_cut(text);
  const std::string failed = text.substr(0, text.find("8192")) + "host1: Test NCCL failure common.cu:1 'error'\n";
  CHECK_MENTIONS(left_out(read_text(failed)), "the run failed and lacks its later sizes");
}

TEST_CASE("the collective of nccl-tests is told from its rows, or else asked for") {
  CHECK(collective_of("4096 1024 float none 0 9.0 1.00 1.00 0 9.0 1.00 1.00 0") == "bcast");
  CHECK(collective_of("4096 2048 half sum 0 9.0 1.00 1.00 0 9.0 1.00 1.00 0") == "reduce");
  CHECK(collective_of("4096 256 float sum -1 9.0 1.00 0.75 0 9.0 1.00 0.75 0") == "reduce-scatter");
  CHECK(collective_of("4096 256 float none -1 9.0 1.00 0.75 0 9.0 1.00 0.75 0") == "allgather");
  CHECK(collective_of("4096 256 float none -1 9.0 1.00 0.75 0 9.0 1.00 0.75 N/A") == "alltoall");
  CHECK(collective_of("4096 1024 float sum -1 9.0 1.00 1.00 0 9.0 1.00 1.00 N/A") == "sendrecv");
  CHECK(collective_of("4096 512 double sum -1 9.0 1.00 1.50 N/A 9.0 1.00 1.50 N/A") == "allreduce");
  const std::string old_columns = "size count type redop time algbw busbw error time algbw busbw error";
  CHECK(collective_of("4096 256 float 9.0 1.00 0.75 N/A 9.0 1.00 0.75 N/A", old_columns) == "alltoall");

  const std::string open = nccl_log("4096 1024 float sum -1 9.0 1.00 1.00 N/A 9.0 1.00 1.00 N/A", new_columns, 2);
  CHECK_MENTIONS(refusal_of(open), "workload=allreduce or workload=sendrecv");
  CHECK(read_text(open, ":workload=sendrecv").measurements.at(0).job.workload == "sendrecv");
  CHECK(read_text("# Collective test starting: all_reduce_perf\n" + open).measurements.at(0).job.workload ==
        "allreduce");
}

TEST_CASE("the peer-to-peer matrices give direct, staged and local copies") {
  const std::vector<Measurement> rows = read_text(p2p).measurements;
  REQUIRE(rows.size() == 4 + 2 + 2);
  CHECK_MENTIONS(job_text(rows[0]), "memcpy bytes=160000000 device=gpu gpus=0 ");
  CHECK(rows[0].measured_s == near(2 * 160e6 / 800e9));
  CHECK_MENTIONS(job_text(rows[1]), "mpi.peer-limit=SYS");
  CHECK(rows[1].measured_s == near(160e6 / 20e9));
  CHECK_MENTIONS(job_text(rows[2]), "gpus=1,0");
  CHECK_MENTIONS(job_text(rows[2]), "mpi.peer-limit=none");
  CHECK_MENTIONS(job_text(rows[4]), "ways=both");
  CHECK(rows[4].measured_s == near(160e6 / 8e9));
  CHECK(rows[7].measured_s == near(2.75e-6));
  check_every_cut(p2p);
}

TEST_CASE("nvbandwidth gives copies with the host and between GPUs") {
  const MeasurementFile file = read_text(nvbandwidth);
  const std::vector<Measurement>& rows = file.measurements;
  REQUIRE(rows.size() == 2 + 1 + 2);
  CHECK_MENTIONS(job_text(rows[1]), "gpus=1 library=openmpi nodes=1 ranks=1 ranks-per-node=1 to=cpu ways=one");
  CHECK(rows[1].measured_s == near(536870912 / 12.5e9));
  CHECK_MENTIONS(job_text(rows[2]), "gpus=0,1 library=openmpi nodes=1 ranks=2 ranks-per-node=2 to=gpu ways=both");
  CHECK(rows[2].measured_s == near(536870912 / 8e9));
  CHECK_MENTIONS(job_text(rows[3]), "gpus=1,0");
  CHECK_MENTIONS(left_out(file), "line 19: copies by kernels");
  check_every_cut(nvbandwidth);
}

} // namespace fabricast::test
