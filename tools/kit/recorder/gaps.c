#include <stdio.h>
#include <string.h>

#include "recorder.h"

enum { most_names = 256, longest_name = 48 };

typedef struct {
  char name[longest_name];
  int64_t count;
} Gap;

static Gap gaps[most_names];

static void add_gap(Gap* list, const char* name, int64_t count) {
  int index = 0;
  while (index < most_names - 1 && list[index].count > 0 && strcmp(list[index].name, name) != 0) {
    ++index;
  }
  if (list[index].count == 0) {
    snprintf(list[index].name, longest_name, "%s", name);
  }
  list[index].count += count;
}

void count_gap(const char* name) {
  add_gap(gaps, name, 1);
}

static void merge_gaps(void* from, void* into, int* lists, MPI_Datatype* type) {
  (void)type;
  for (size_t list = 0; list < (size_t)*lists; ++list) {
    const Gap* others = (const Gap*)from + list * most_names;
    for (int index = 0; index < most_names && others[index].count > 0; ++index) {
      add_gap((Gap*)into + list * most_names, others[index].name, others[index].count);
    }
  }
}

void report_gaps(void) {
  static Gap all[most_names]; // stays empty except on rank 0
  MPI_Datatype type;
  MPI_Op merge;
  PMPI_Type_contiguous(sizeof gaps, MPI_BYTE, &type);
  PMPI_Type_commit(&type);
  PMPI_Op_create(merge_gaps, 1, &merge);
  int rank = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  PMPI_Reduce(gaps, rank == 0 ? all : NULL, 1, type, merge, 0, MPI_COMM_WORLD);
  PMPI_Op_free(&merge);
  PMPI_Type_free(&type);
  for (int index = 0; index < most_names && all[index].count > 0; ++index) {
    fprintf(stderr, "fabricast recorder: the trace holds only the time of %s (calls: %lld)\n", all[index].name,
            (long long)all[index].count);
  }
}
