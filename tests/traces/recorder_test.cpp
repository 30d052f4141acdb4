#include "tests/traces/desk.hpp"
#include "tools/format/text.hpp"

namespace fabricast::test {
namespace {

const std::string programs = shell_word(FABRICAST_SOURCE_DIR "/tests/traces/programs");

/// Root, few cores, and no network but the loopback.
const std::string mpi_environment =
    "OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_pml=ob1 "
    "OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none OMPI_MCA_oob_tcp_if_include=lo "
    "OMPI_MCA_mpi_yield_when_idle=1 UCX_TLS=self,sm HWLOC_COMPONENTS=-gl OPENBLAS_NUM_THREADS=1 "
    "PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe"; // as Open MPI 5 spells it

/// A folder with the kit's recorder, built for one MPI.
class Studio : public Desk {
public:
  explicit Studio(std::string mpi) : mpi_(std::move(mpi)) {
    const Completed built = shell(fmt::format("fabricast kit kit && MPICC=mpicc.{} kit/recorder/build", mpi_));
    REQUIRE_MESSAGE(built.status == 0, built.err);
    CHECK(built.err == "");
  }

  void compile(const std::string& compiler, const std::string& source_and_flags) const {
    output_of(fmt::format("{}.{} -o program {}/{}", compiler, mpi_, programs, source_and_flags));
  }

  /// Writes the folder `run`, and returns the recorder's warnings. MPI may have its own, about the computer.
  std::string record(int ranks, const std::string& command = "./program", const std::string& also_loaded = "") const {
    const Completed ran =
        shell(fmt::format("{} FABRICAST_TRACE=run timeout 120 mpirun.{} -n {} env "
                          "LD_PRELOAD='kit/recorder/libfabricast-recorder.so {}' {}",
                          mpi_environment, mpi_, ranks, also_loaded, command));
    REQUIRE_MESSAGE(ran.status == 0, ran.err);
    write("errors", ran.err);
    return shell("grep 'fabricast recorder' errors").out;
  }

  Matrix phase(const std::string& name) const { return matrix_of(replay("run --summary --region " + name)); }

  Matrix generated(const std::string& workload) const {
    output_of("fabricast trace -o generated " + workload);
    return matrix_of(replay("generated --summary"));
  }

private:
  std::string mpi_;
};

const Studio& open_mpi() {
  static const Studio studio("openmpi");
  return studio;
}

const Studio& mpich() {
  static const Studio studio("mpich");
  return studio;
}

Matrix ring_of(int ranks, std::int64_t messages, Bytes bytes) {
  Matrix matrix;
  for (Rank rank = 0; rank < ranks; ++rank) {
    matrix[{rank, (rank + 1) % ranks}] = {messages, bytes};
  }
  return matrix;
}

bool lacks_packages() {
  return std::system("which hpcc mpif90.openmpi mpif90.mpich mpirun.openmpi mpirun.mpich gfortran >/dev/null") != 0;
}

} // namespace

TEST_SUITE_BEGIN("recorder" * doctest::skip(lacks_packages()));

TEST_CASE("the recorder represents or reports every call of a C program") {
  for (const Studio* studio : {&open_mpi(), &mpich()}) {
    studio->compile("mpicc", "calls.c");
    CHECK_MENTIONS(studio->record(4), "MPI_Neighbor_allgather (calls: 4)");
    CHECK(studio->phase("1") == ring_of(4, 7, 280));
    CHECK(studio->phase("5") == ring_of(4, 40, 160));
    CHECK(studio->phase("2").at({1, 3}).second == 40);
    CHECK(studio->phase("2").at({2, 0}).second == 40);
    CHECK(studio->replay("run --region 3").trace.activities.size() == 12 + 1); // the collectives, and compute
    CHECK_MENTIONS(read_file(studio->folder() / "run/1.trace"), "alltoallv sent=4,8,12,16 received=8*4 took=");
    const Replay whole = studio->replay("run --placement recorded");
    CHECK(whole.trace.unsupported == std::map<std::string, std::int64_t>{{"MPI_Neighbor_allgather", 4}});
    CHECK(whole.result.nodes == 1);
    CHECK(activity(whole, "allreduce").recorded_s > 0);
  }
}

TEST_CASE("the recorder follows both of Fortran's modules") {
  for (const Studio* studio : {&open_mpi(), &mpich()}) {
    for (const std::string flags : {"", " -DF08"}) {
      studio->compile("mpif90", "ring.F90" + flags);
      CHECK(studio->record(3) == "");
      CHECK(studio->phase("1") == ring_of(3, 1, 800));
      CHECK_MENTIONS(read_file(studio->folder() / "run/2.trace"), "allreduce bytes=800");
    }
  }
}

TEST_CASE("a program runs on when its trace cannot be written") {
  const Studio& studio = mpich();
  studio.compile("mpif90", "ring.F90");
  studio.output_of("rm -rf run && mkdir -p run/1.trace");
  CHECK_MENTIONS(studio.record(2), "cannot write run/1.trace");
  CHECK_MENTIONS(studio.complaint("replay run"), "run/1.trace");
  studio.output_of("rm -r run");
}

TEST_CASE("buffers on a GPU make the replay a GPU job") {
  const Studio& studio = mpich();
  studio.output_of("mpicc.mpich -shared -fPIC -Wl,-soname,libcuda.so.1 -o driver.so " + programs + "/cuda_driver.c");
  studio.compile("mpif90", "ring.F90");
  studio.record(2);
  CHECK(studio.replay("run --platform a100-pcie").result.device == "cpu");
  studio.record(2, "./program", "./driver.so");
  CHECK(studio.replay("run --platform a100-pcie").result.device == "gpu");
}

TEST_CASE("FFTW-MPI sends what the fft workload says, pair by pair") {
  const Studio& studio = open_mpi();
  studio.compile("mpicc", "fft.c -lfftw3_mpi -lfftw3");
  for (const auto& [ranks, side] : {std::pair(4, 32), {3, 20}}) {
    studio.record(ranks, fmt::format("./program {}", side));
    const Matrix recorded = studio.phase("1");
    CHECK(recorded.size() == ranks * (ranks - 1));
    CHECK(recorded ==
          studio.generated(fmt::format("fft --ranks {} --size {} --layout slabs --direction forward", ranks, side)));
  }
}

TEST_CASE("hpcc replays, and its HPL and FFT send what our workloads say") {
  const Studio& studio = open_mpi();
  studio.output_of("cp " + programs + "/hpccinf.txt .");
  CHECK(studio.record(4, "hpcc") == "");
  CHECK_MENTIONS(read_file(studio.folder() / "hpccoutf.txt"), "Success=1");
  CHECK(studio.replay("run").trace.unsupported.empty());

  // hpcc marks no phases. HPL comes last, after the last communicator; only the FFT has all-to-alls of this size.
  studio.output_of(R"(for file in run/*; do
      sed -i "$(grep -n '^comm ' $file | tail -1 | cut -d: -f1)a phase hpl" $file
      sed -i 's/^alltoall bytes=16384 .*/phase fft\n&\nphase other/' $file
    done)");
  const Matrix recorded = studio.phase("hpl");
  const Matrix lu = studio.generated("hpl --n 400 --nb 40 --grid 2x2 --bcast 1 --depth 1 --swap 2 --detail messages");
  CHECK(lu.size() == 8);
  for (const auto& [pair, traffic] : lu) { // docs/recorder.md explains the differences
    CHECK(recorded.at(pair).first >= traffic.first);
    CHECK(recorded.at(pair).first <= traffic.first + 16);
    CHECK(recorded.at(pair).second == near(traffic.second, 0.1));
  }
  Matrix transposes =
      studio.generated("fft --ranks 4 --size 32x32x16 --layout slabs --exchange alltoall --direction forward");
  for (auto& [pair, traffic] : transposes) { // a one-dimensional transform takes three, each way
    traffic = {6 * traffic.first, 6 * traffic.second};
  }
  CHECK(studio.phase("fft") == transposes);
}

TEST_SUITE_END();

} // namespace fabricast::test
