#include <set>
#include <thread>

#include "tests/measurements/shelf.hpp"
#include "tools/format/text.hpp"
#include "tools/run.hpp"

namespace fabricast::test {
namespace {

/// Root, few cores, and no network but the loopback. Open MPI 5 refuses the loopback as an option, and needs none.
const std::string open_mpi =
    "OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_oob_tcp_if_include=lo HWLOC_COMPONENTS=-gl "
    "OPENBLAS_NUM_THREADS=1 timeout 200 mpirun.openmpi --oversubscribe --bind-to none --mca pml ob1 "
    "--mca btl self,vader --mca btl_vader_single_copy_mechanism none --mca mpi_yield_when_idle 1 ";

// MPICH's switch for taking the odd and the even ranks of one computer for two nodes.
const std::string two_nodes =
    "MPIR_CVAR_ODD_EVEN_CLIQUES=1 UCX_TLS=self,sm HWLOC_COMPONENTS=-gl timeout 200 mpirun.mpich ";

bool has(const std::string& program) {
  return std::filesystem::exists("/usr/bin/" + program);
}

/// Each row must be a job that `run` can predict.
std::set<std::string> patterns_in(const Shelf& shelf) {
  const MeasurementFile file = shelf.read({"out.csv"}).at(0);
  CHECK(file.left_out.empty());
  std::set<std::string> patterns;
  for (const Measurement& row : file.measurements) {
    const auto& options = row.job.options.values;
    if (patterns.insert(fmt::format("{} {}/{}", row.job.workload, options.at("ranks"), options.at("nodes"))).second) {
      CHECK(run(row.job).time_s > 0);
    }
  }
  return patterns;
}

} // namespace

TEST_CASE("the probe measures one node, with the libraries that it finds" * doctest::skip(!has("mpicc.openmpi"))) {
  const Shelf shelf;
  const Completed built = shelf.shell("fabricast kit kit && MPICC=mpicc.openmpi kit/probe/build");
  REQUIRE_MESSAGE(built.status == 0, built.err);
  CHECK(built.err == "");
  shelf.output_of(open_mpi + "-n 3 kit/probe/probe --quick out.csv");
  CHECK(patterns_in(shelf) == std::set<std::string>{"memcpy 1/1", "memcpy 3/1", "gemm 3/1", "local-fft 3/1",
                                                    "pingpong 3/1", "bandwidth 3/1", "alltoall 3/1"});
  const std::string first = read_file(shelf.folder() / "out.csv");
  CHECK_MENTIONS(shelf.shell(open_mpi + "-n 2 kit/probe/probe --quick out.csv").err, "must be a new file");
  CHECK(read_file(shelf.folder() / "out.csv") == first);
}

TEST_CASE("the probe measures two nodes with nothing but MPI" * doctest::skip(!has("mpicc.mpich"))) {
  const Shelf shelf;
  CHECK_MENTIONS(
      shelf.output_of("fabricast kit kit && MPICC=mpicc.mpich FFTW_FLAGS=-lnone BLAS_FLAGS=-lnone kit/probe/build"),
      "BLAS: not found");
  shelf.output_of(two_nodes + "-n 2 kit/probe/probe --quick out.csv");
  CHECK(patterns_in(shelf) == std::set<std::string>{"memcpy 1/1", "pingpong 2/2", "bandwidth 2/2", "alltoall 2/2"});
}

TEST_CASE("the benchmark goes from the probe to the errors of FFTW-MPI and hpcc" *
          doctest::skip(!has("hpcc") || std::thread::hardware_concurrency() < 2)) {
  const std::string table = Shelf().output_of("python3 -B " + shell_word(FABRICAST_SOURCE_DIR "/tools/probe-loop") +
                                              " --quick --program fabricast");
  for (const char* row : {"| FFTW-MPI | fft, size 40 |", "| HPL | hpl, n 500, nb 48", "Median errors"}) {
    CHECK_MENTIONS(table, row);
  }
}

TEST_CASE("the Slurm script starts a rank on each core, in order") {
  const Shelf shelf;
  shelf.write("srun", "#!/bin/sh\necho \"$@\"\n");
  shelf.write("lscpu", "#!/bin/sh\nprintf '# Socket,Core\\n0,0\\n0,0\\n0,1\\n1,2\\n'\n");
  const std::string submit = "PATH=$PWD:$PATH SLURM_JOB_ID=7 SLURM_JOB_NUM_NODES=2 bash kit/probe/probe.sbatch";
  CHECK_MENTIONS(shelf.shell("fabricast kit kit && " + submit).err, "Run ./build");
  CHECK_MENTIONS(shelf.output_of("touch probe && chmod +x probe srun lscpu && " + submit),
                 "--ntasks=6 --ntasks-per-node=3 --distribution=block:block --cpu-bind=cores ./probe probe-7.csv");
}

} // namespace fabricast::test
