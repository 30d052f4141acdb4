// Times FFTW-MPI's 3D transform for tools/probe-loop, and prints a run table. The arguments are cubes' sides.

#include <fftw3-mpi.h>
#include <stdlib.h>

enum { repeats = 9 };

static int compare_times(const void* left, const void* right) {
  return (*(const double*)left > *(const double*)right) - (*(const double*)left < *(const double*)right);
}

/// The median time of a forward transform. Its output stays transposed, as in `run fft --layout slabs`.
static double time_transform(ptrdiff_t side) {
  ptrdiff_t planes = 0;
  ptrdiff_t first_plane = 0;
  const ptrdiff_t points = fftw_mpi_local_size_3d(side, side, side, MPI_COMM_WORLD, &planes, &first_plane);
  fftw_complex* in = fftw_alloc_complex(points);
  fftw_complex* out = fftw_alloc_complex(points);
  fftw_plan plan = fftw_mpi_plan_dft_3d(side, side, side, in, out, MPI_COMM_WORLD, FFTW_FORWARD,
                                        FFTW_MEASURE | FFTW_DESTROY_INPUT | FFTW_MPI_TRANSPOSED_OUT);
  double times[repeats];
  for (int repeat = 0; repeat < repeats; ++repeat) {
    for (ptrdiff_t i = 0; i < points; ++i) {
      in[i][0] = in[i][1] = (double)(i % 1021);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    fftw_execute(plan);
    times[repeat] = MPI_Wtime() - start;
  }
  MPI_Allreduce(MPI_IN_PLACE, times, repeats, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  qsort(times, repeats, sizeof(double), compare_times);
  fftw_destroy_plan(plan);
  fftw_free(in);
  fftw_free(out);
  return times[repeats / 2];
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  fftw_mpi_init();
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (rank == 0) {
    puts("workload,layout,direction,nodes,ranks,size,time_s");
  }
  for (int argument = 1; argument < argc; ++argument) {
    const long side = strtol(argv[argument], NULL, 10);
    const double seconds = time_transform(side);
    if (rank == 0) {
      printf("fft,slabs,forward,1,%d,%ld,%.5g\n", ranks, side, seconds);
    }
  }
  MPI_Finalize();
  return EXIT_SUCCESS;
}
