// One forward transform of a cube by FFTW-MPI, as phase 1. The output stays transposed, as in `run fft`.

#include <fftw3-mpi.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  fftw_mpi_init();
  const ptrdiff_t side = argc > 1 ? strtol(argv[1], NULL, 10) : 32;
  ptrdiff_t planes = 0;
  ptrdiff_t first_plane = 0;
  const ptrdiff_t points = fftw_mpi_local_size_3d(side, side, side, MPI_COMM_WORLD, &planes, &first_plane);
  fftw_complex* in = calloc(points, sizeof(fftw_complex));
  fftw_complex* out = calloc(points, sizeof(fftw_complex));
  fftw_plan plan = fftw_mpi_plan_dft_3d(side, side, side, in, out, MPI_COMM_WORLD, FFTW_FORWARD,
                                        FFTW_ESTIMATE | FFTW_MPI_TRANSPOSED_OUT);
  MPI_Pcontrol(1);
  fftw_execute(plan);
  MPI_Pcontrol(0);
  fftw_destroy_plan(plan);
  free(in);
  free(out);
  MPI_Finalize();
  return EXIT_SUCCESS;
}
