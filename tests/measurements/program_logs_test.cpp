#include "tests/measurements/shelf.hpp"

namespace fabricast::test {
namespace {

const std::string hpl = R"(HPLinpack 2.3  --  High-Performance Linpack benchmark
T/V    : Wall time / encoded variant.
SWAP   : Mix (threshold = 96)
T/V                N    NB     P     Q               Time                 Gflops
WC04C2R4       30000   192     2     4              45.00             4.0003e+02
||Ax-b||_oo/(eps*(||A||_oo*||x||_oo+||b||_oo)*N)=   1.0e-03 ...... PASSED
T/V                N    NB     P     Q               Time                 Gflops
WR11C2R4        3000    64     1     8               0.05             4.0030e+02
||Ax-b||_oo/(eps*(||A||_oo*||x||_oo+||b||_oo)*N)=   1.0e-03 ...... PASSED
)";

const std::string mxp = R"( ****** HPL MxP Settings ******
   --nprow =  2
   --npcol =  1
   --order = column
   --n     = 90000
   --nb    = 2048
   --sloppy-type                      = FP16
Constructor seconds: AVG = 0.14, MAX = 0.24 (0->left), MIN = 0.07 (1->right)
LU seconds: AVG = 3.10, MAX = 3.25 (1->right), MIN = 3.00 (0->left)
  ||Ax-b||_oo / (EPS * (||A||_oo * ||x||_oo + ||b||_oo) * N) =    3.3E-04 ...... PASSED
)";

const std::string speed3d = R"(heFFTe performance test
Backend:   cufft
Size:      256x128x64
MPI ranks:    8
Grids: (2, 2, 2)  (1, 2, 4)  (2, 1, 4)  (2, 4, 1)  (2, 2, 2)
Time per run: 0.0125 (s)
Performance:  17.62 GFlops/s
Memory usage: 8MB/rank
Tolerance:    0.0005
Max error:    4.1e-07
)";

} // namespace

TEST_CASE("HPL's results give their variant, and a short run its time by its rate") {
  const std::vector<Measurement> rows = read_text(hpl, ":nodes=2").measurements;
  REQUIRE(rows.size() == 2);
  CHECK(job_text(rows[0]) ==
        "hpl bcast=4 depth=0 device=cpu grid=2x4 library=openmpi n=30000 nb=192 nodes=2 order=column ranks=8 "
        "ranks-per-node=4 swap=2 swap-threshold=96 ");
  CHECK(rows[0].measured_s == 45);
  CHECK(rows[1].measured_s == near(0.045, 1e-4));
  CHECK_MENTIONS(left_out(read_text(changed(hpl, "PASSED", "FAILED"), ":nodes=2")), "line 5: the solution failed");
  CHECK_MENTIONS(refusal_of(hpl.substr(0, hpl.find("WC04")), ":nodes=2"), "has no result");
  CHECK_MENTIONS(refusal_of("Number of Heterogeneous data entries=0\n" + hpl, ":nodes=2"), "--threads");
  check_every_cut(hpl, ":nodes=2");
}

TEST_CASE("mixed-precision releases give their LU time") {
  const Measurement row = read_text(mxp).measurements.at(0);
  CHECK(job_text(row) ==
        "hpl-ai device=gpu grid=2x1 library=nccl n=90000 nb=2048 nodes=2 order=column ranks=2 ranks-per-node=1 ");
  CHECK(row.field == "lu_time_s");
  CHECK(row.measured_s == 3.25);
  CHECK_MENTIONS(refusal_of(changed(mxp, "FP16", "FP8")), "only FP16");
  CHECK_MENTIONS(refusal_of(changed(mxp, "npcol =  1", "npcol =  4")), "where its 8 ranks ran");
  check_every_cut(mxp);

  const Measurement of_2021 =
      read_text("T/V  N  NB  P  Q  Time  Gflops  Refinement\nHPL_AI WR01L8R2 80000 288 2 1 20.50 1.665e+04 3.1\n",
                ":nodes=1")
          .measurements.at(0);
  CHECK_MENTIONS(job_text(of_2021), "variant=nvidia-2021");
  CHECK(of_2021.field == "lu_time_s");

  const std::string open =
      "OpenMxP - a benchmark\n1ringM comm\nNode Grid - 4x1C\nn=8000 ln=2000 b=500 r=4 c=2\nLU factorization 2.50 sec\n";
  CHECK(job_text(read_text(open).measurements.at(0)) ==
        "hpl-ai bcast=1 device=gpu grid=4x2 library=openmpi n=8000 nb=500 nodes=2 order=column ranks=8 "
        "ranks-per-node=4 ");
  check_every_cut(open);
}

TEST_CASE("speed3d's time is half of forward and backward, and its transform is asked for") {
  CHECK_MENTIONS(refusal_of(speed3d, ":nodes=2"), "transform=c2c or transform=r2c");
  const Measurement row = read_text(speed3d, ":nodes=2:transform=c2c").measurements.at(0);
  CHECK(job_text(row) ==
        "fft device=gpu direction=both layout=bricks library=openmpi nodes=2 precision=single ranks=8 ranks-per-node=4 "
        "size=256x128x64 transform=c2c ");
  CHECK(row.measured_s == 0.025);
  const std::string echoed = "+ srun ./speed3d_r2c cufft float 256 128 64 -p2p_pl -no-gpu-aware\n" + speed3d;
  const std::string job = job_text(read_text(echoed, ":nodes=2").measurements.at(0));
  CHECK_MENTIONS(job, "exchange=pipelined");
  CHECK_MENTIONS(job, "transform=r2c mpi.gpu-aware=no");
  CHECK_MENTIONS(refusal_of(changed(echoed, "-p2p_pl", "-slabs"), ":nodes=2"), "default sequence");
  check_every_cut(changed(changed(speed3d, "0.0005", "1e-11"), "cufft", "fftw"), ":nodes=2:transform=c2c");
}

} // namespace fabricast::test
