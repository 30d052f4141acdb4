#pragma once

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>

/// The ranks, numbered so that each node's are consecutive, and what they work on.
struct Probe {
  MPI_Comm all;
  int nodes, ranks_per_node;
  bool is_quick;
  size_t buffer_bytes;
  char *source, *target;
};

/// One row of the output, in the options of `fabricast run`. What is 0 or NULL is left empty.
struct Case {
  const char* workload;
  int nodes, ranks; // of the job that Fabricast simulates
  int group_size;   // if only that many of its first ranks take part
  int pairs, window;
  bool both_ways;
  size_t bytes;
  int sides[3];

  /// Done by each rank that takes part. It holds `operations` of those that the row times.
  void (*step)(const struct Probe* probe, struct Case* self, MPI_Comm among);
  int operations;
  size_t offset; // of the next message in the buffers
  void* state;
};

/// Times a case and writes its row. All ranks call it.
void measure(const struct Probe* probe, struct Case test);

void measure_messages(const struct Probe* probe);
void measure_kernels(const struct Probe* probe);
