// The kernels of `fabricast run memcpy`, `gemm` and `local-fft`, on the first node.

#include <string.h>

#include "probe.h"

#ifdef WITH_FFTW
#include <fftw3.h>
#endif

/// Ordinary numbers: some libraries skip zeros, and some processors are slow on the smallest.
static void fill(const struct Probe* probe) {
  double* source = (double*)probe->source;
  for (size_t i = 0; i < probe->buffer_bytes / sizeof(double); ++i) {
    source[i] = 0.5 + (double)(i % 1021) / 1021;
  }
  memcpy(probe->target, probe->source, probe->buffer_bytes);
}

/// In pieces, as a program packs its messages: for one huge piece, memcpy would bypass the caches.
static void copy(const struct Probe* probe, struct Case* test, MPI_Comm among) {
  (void)among;
  const size_t piece_bytes = 65536;
  for (size_t done = 0; done < test->bytes; done += piece_bytes) {
    memcpy(probe->target + done, probe->source + done, piece_bytes);
  }
}

static void measure_copies(const struct Probe* probe) {
  struct Case test = {"memcpy", 1, .bytes = probe->buffer_bytes, .step = copy};
  for (int ranks = 1; test.ranks < probe->ranks_per_node; ranks = probe->ranks_per_node) {
    test.ranks = ranks;
    measure(probe, test);
  }
}

#ifdef WITH_BLAS
// NOLINTNEXTLINE(readability-identifier-naming): Fortran's name
void dgemm_(const char* transposes_a, const char* transposes_b, const int* m, const int* n, const int* k,
            const double* alpha, const double* a, const int* a_stride, const double* b, const int* b_stride,
            const double* beta, double* c, const int* c_stride, size_t a_letters, size_t b_letters);

/// As in HPL's update.
static void multiply(const struct Probe* probe, struct Case* test, MPI_Comm among) {
  (void)among;
  const int* m = &test->sides[0];
  const int* n = &test->sides[1];
  const int* k = &test->sides[2];
  const double* a = (const double*)probe->source;
  const double minus_one = -1;
  const double one = 1;
  dgemm_("N", "T", m, n, k, &minus_one, a, m, a + (size_t)*m * *k, n, &one, (double*)probe->target, m, 1, 1);
}

static void measure_products(const struct Probe* probe) {
  const int side = probe->is_quick ? 300 : 2000;
  for (int depth = 8; depth <= 256; depth *= probe->is_quick ? 4 : 2) {
    measure(probe, (struct Case){"gemm", 1, probe->ranks_per_node, .sides = {side, side, depth}, .step = multiply});
  }
}
#endif

#ifdef WITH_FFTW
static void transform(const struct Probe* probe, struct Case* test, MPI_Comm among) {
  (void)probe;
  (void)among;
  fftw_execute(test->state);
}

static void measure_transforms(const struct Probe* probe) {
  const int sides[] = {64, 100, 128, 160, 200}; // beyond a core's own cache, like any array that is worth sharing out
  const size_t count = probe->is_quick ? 1 : sizeof sides / sizeof sides[0];
  for (size_t i = 0; i < count; ++i) {
    const int side = sides[i];
    fftw_plan plan = fftw_plan_dft_3d(side, side, side, (fftw_complex*)probe->source, (fftw_complex*)probe->target,
                                      FFTW_FORWARD, probe->is_quick ? FFTW_ESTIMATE : FFTW_MEASURE);
    fill(probe); // planning has overwritten the buffers
    measure(probe, (struct Case){"local-fft", 1, probe->ranks_per_node, .sides = {side, side, side}, .step = transform,
                                 .state = plan});
    fftw_destroy_plan(plan);
  }
}
#endif

void measure_kernels(const struct Probe* probe) {
  fill(probe);
  measure_copies(probe);
#ifdef WITH_BLAS
  measure_products(probe);
#endif
#ifdef WITH_FFTW
  measure_transforms(probe);
#endif
}
