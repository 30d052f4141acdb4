// Measures what `fabricast calibrate` needs, and writes it as a run table.

#include "probe.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { most_batches = 7, bad_input = 2 };

static FILE* output; // on the first rank
static const char* library;

/// All ranks call it. If any has a complaint, they all stop.
static void stop_on(const char* complaint) {
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  int first = complaint != NULL ? rank : size;
  MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
  if (first == rank) {
    fprintf(stderr, "probe: %s\n", complaint);
  }
  if (first < size) {
    MPI_Finalize();
    exit(bad_input);
  }
}

/// A barrier in which idle ranks leave their cores and the memory to the others.
static void rest(MPI_Comm all) {
  const struct timespec nap = {.tv_nsec = 1000000};
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(all, &request);
  for (int is_over = 0; MPI_Test(&request, &is_over, MPI_STATUS_IGNORE), !is_over;) {
    nanosleep(&nap, NULL);
  }
}

/// The slowest rank's time for one step.
static double time_batch(const struct Probe* probe, struct Case* test, MPI_Comm among, long steps) {
  MPI_Barrier(among);
  const double start = MPI_Wtime();
  for (long step = 0; step < steps; ++step) {
    test->step(probe, test, among);
  }
  double seconds = MPI_Wtime() - start;
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, among);
  return seconds / (double)steps;
}

static int compare_times(const void* left, const void* right) {
  return (*(const double*)left > *(const double*)right) - (*(const double*)left < *(const double*)right);
}

/// The median of several batches, after a warm-up that also finds how many steps fill one.
static double time_case(const struct Probe* probe, struct Case* test, MPI_Comm among) {
  const double batch_seconds = probe->is_quick ? 0.001 : 0.02;
  const double long_step_seconds = 0.25;
  double step_seconds = time_batch(probe, test, among, 1);
  long steps = 1;
  while (step_seconds * (double)steps < batch_seconds) {
    steps *= 2;
    step_seconds = time_batch(probe, test, among, steps);
  }
  const int batches = probe->is_quick || step_seconds > long_step_seconds ? 3 : most_batches;
  double times[most_batches];
  for (int batch = 0; batch < batches; ++batch) {
    times[batch] = time_batch(probe, test, among, steps);
  }
  qsort(times, batches, sizeof(double), compare_times);
  return times[batches / 2] / (test->operations > 0 ? test->operations : 1);
}

static void write_count(size_t count) {
  fprintf(output, count > 0 ? "%zu," : ",", count);
}

static void write_row(const struct Case* test, double seconds) {
  fprintf(output, "%s,cpu,%s,%d,%d,", test->workload, library, test->nodes, test->ranks);
  write_count(test->group_size);
  write_count(test->group_size > 0);
  write_count(test->pairs);
  write_count(test->window);
  fputs(test->both_ways ? "both," : ",", output);
  write_count(test->bytes);
  if (test->sides[0] > 0) {
    fprintf(output, "%dx%dx%d", test->sides[0], test->sides[1], test->sides[2]);
  }
  fprintf(output, ",%.5g\n", seconds);
  fflush(output); // a job that runs out of time keeps its rows
}

void measure(const struct Probe* probe, struct Case test) {
  int rank = 0;
  MPI_Comm_rank(probe->all, &rank);
  const int ranks = test.group_size > 0 ? test.group_size : test.ranks;
  const bool takes_part = rank < ranks && (test.pairs == 0 || rank < test.pairs || rank >= ranks - test.pairs);
  MPI_Comm among = MPI_COMM_NULL;
  MPI_Comm_split(probe->all, takes_part ? 0 : MPI_UNDEFINED, rank, &among);
  if (takes_part) {
    const double seconds = time_case(probe, &test, among);
    MPI_Comm_free(&among);
    if (rank == 0) {
      write_row(&test, seconds);
    }
  }
  rest(probe->all);
}

/// Whatever order the launcher chose.
static void number_ranks_by_node(struct Probe* probe) {
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &node);
  MPI_Comm_size(node, &probe->ranks_per_node);
  int first_on_node = rank;
  MPI_Bcast(&first_on_node, 1, MPI_INT, 0, node);
  MPI_Comm_free(&node);
  MPI_Comm_split(MPI_COMM_WORLD, 0, first_on_node, &probe->all);
  int most = probe->ranks_per_node;
  MPI_Allreduce(MPI_IN_PLACE, &most, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  stop_on(most != probe->ranks_per_node ? "every node must have the same number of ranks" : NULL);
  probe->nodes = size / most;
}

static void start_output(const struct Probe* probe, const char* path) {
  static char version[MPI_MAX_LIBRARY_VERSION_STRING];
  int length = 0;
  MPI_Get_library_version(version, &length);
  library = strstr(version, "Open MPI") != NULL ? "openmpi" : "mpich";
  int rank = 0;
  MPI_Comm_rank(probe->all, &rank);
  if (rank == 0 && (output = fopen(path, "wx")) == NULL) {
    perror(path);
  }
  stop_on(rank == 0 && output == NULL ? "the output must be a new file, in a folder that can be written" : NULL);
  if (rank == 0) {
    version[strcspn(version, ",\n")] = '\0';
    fprintf(output, "# fabricast-probe 1\n# %s\n", version);
    fputs("workload,device,library,nodes,ranks,group-size,groups,pairs,window,ways,bytes,size,time_s\n", output);
  }
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  struct Probe probe = {.is_quick = argc == 3 && strcmp(argv[1], "--quick") == 0};
  const char* path = argv[argc - 1];
  stop_on(argc != (probe.is_quick ? 3 : 2) || path[0] == '-' ? "usage: probe [--quick] OUTPUT.csv" : NULL);
  number_ranks_by_node(&probe);
  stop_on(probe.nodes * probe.ranks_per_node < 2 ? "it needs two ranks or more; start it with srun or mpirun, and if "
                                                   "you did, see that the launcher suits this MPI"
                                                 : NULL);

  probe.buffer_bytes = (size_t)(probe.is_quick ? 16 : 128) << 20; // together, above a core's reach in any cache
  const size_t page_bytes = 4096;
  probe.source = aligned_alloc(page_bytes, probe.buffer_bytes);
  probe.target = aligned_alloc(page_bytes, probe.buffer_bytes);
  stop_on(probe.source == NULL || probe.target == NULL ? "each rank needs 300 MB of memory" : NULL);
  start_output(&probe, path);
  measure_kernels(&probe);
  measure_messages(&probe);

  const bool is_lost =
      output != NULL && (fputs("# end of the probe\n", output) < 0 || ferror(output) != 0 || fclose(output) != 0);
  stop_on(is_lost ? "the output could not be written whole; is the disk full?" : NULL);
  free(probe.source);
  free(probe.target);
  MPI_Finalize();
  return EXIT_SUCCESS;
}
