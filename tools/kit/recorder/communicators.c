// Each rank declares a communicator as it is made. A reader pairs the declarations by their members and their order, so
// the ranks need not agree on a name.

#include <stdlib.h>

#include "recorder.h"

static int communicators_declared;

static void put_members(const int* members, int size) {
  for (int first = 0, end = 0; first < size; first = end) {
    const int step = first + 1 < size ? members[first + 1] - members[first] : 0;
    for (end = first + 1; step > 0 && end < size && members[end] - members[end - 1] == step;) {
      ++end;
    }
    put_number(first == 0 ? " " : ",", members[first]);
    if (end > first + 1) {
      put_number("-", members[end - 1]);
      put_number(":", step);
    }
  }
}

/// False if some are outside the world.
static bool find_members(MPI_Comm communicator, int size, int* members) {
  int* positions = allocate(size, sizeof(int));
  for (int position = 0; position < size; ++position) {
    positions[position] = position;
  }
  MPI_Group group;
  MPI_Group world;
  PMPI_Comm_group(communicator, &group);
  PMPI_Comm_group(MPI_COMM_WORLD, &world);
  PMPI_Group_translate_ranks(group, size, positions, world, members);
  PMPI_Group_free(&group);
  PMPI_Group_free(&world);
  free(positions);
  bool are_inside = true;
  for (int position = 0; position < size; ++position) {
    are_inside = are_inside && members[position] != MPI_UNDEFINED;
  }
  return are_inside;
}

/// `like` has the same members, and can be asked about them now.
static void declare(MPI_Comm communicator, MPI_Comm like) {
  int joins_two_groups = 0;
  if (communicator == MPI_COMM_NULL || (PMPI_Comm_test_inter(like, &joins_two_groups), joins_two_groups)) {
    return;
  }
  int size = 0;
  PMPI_Comm_size(like, &size);
  int* members = allocate(size, sizeof(int));
  if (find_members(like, size, members)) {
    Handle* handle = add_handle(communicator_handle, (uintptr_t)communicator);
    handle->number = communicators_declared++;
    handle->size = size;
    PMPI_Comm_rank(like, &handle->rank);
    if (communicator != MPI_COMM_WORLD) {
      put_number("comm ", handle->number);
      put_members(members, size);
      put_text("\n");
    }
  }
  free(members);
}

void declare_first_communicators(void) {
  declare(MPI_COMM_WORLD, MPI_COMM_WORLD);
  declare(MPI_COMM_SELF, MPI_COMM_SELF);
}

const Handle* known_communicator(MPI_Comm communicator) {
  const Handle* handle = find_handle(communicator_handle, (uintptr_t)communicator);
  if (handle == NULL) {
    write_unsupported();
  }
  return handle;
}

void put_communicator(int number) {
  if (number != 0) {
    put_number(" comm=", number);
  }
}

/// Making a communicator stands in the trace as a barrier among those who take part.
static void describe_making(MPI_Comm among, const MPI_Request* request) {
  const Handle* known = among == MPI_COMM_NULL ? NULL : known_communicator(among);
  if (known != NULL) {
    open_line(request == NULL ? "barrier" : "ibarrier");
    if (request != NULL) {
      put_number(" ", activate_request(*request)->number);
    }
    put_communicator(known->number);
    close_timed_line();
  }
}

#define MAKER(name, among, parameters, arguments)                                                     \
  RECORD(name, (UNPACK parameters, MPI_Comm * made), (UNPACK arguments, made), declare(*made, *made), \
         describe_making(among, NULL))

// clang-format off
MAKER(Comm_dup, old, (MPI_Comm old), (old))
MAKER(Comm_dup_with_info, old, (MPI_Comm old, MPI_Info info), (old, info))
MAKER(Comm_create, old, (MPI_Comm old, MPI_Group group), (old, group))
MAKER(Comm_create_group, *made, (MPI_Comm old, MPI_Group group, int tag), (old, group, tag))
MAKER(Comm_split, old, (MPI_Comm old, int colour, int key), (old, colour, key))
MAKER(Comm_split_type, old, (MPI_Comm old, int type, int key, MPI_Info info), (old, type, key, info))
MAKER(Intercomm_merge, *made, (MPI_Comm old, int high), (old, high))
MAKER(Cart_sub, old, (MPI_Comm old, const int kept[]), (old, kept))
MAKER(Cart_create, old, (MPI_Comm old, int count, const int sides[], const int periods[], int reorder),
      (old, count, sides, periods, reorder))
MAKER(Graph_create, old, (MPI_Comm old, int count, const int index[], const int edges[], int reorder),
      (old, count, index, edges, reorder))
MAKER(Dist_graph_create, old,
      (MPI_Comm old, int count, const int from[], const int degrees[], const int to[], const int weights[],
       MPI_Info info, int reorder),
      (old, count, from, degrees, to, weights, info, reorder))
MAKER(Dist_graph_create_adjacent, old,
      (MPI_Comm old, int in, const int from[], const int in_weights[], int out, const int to[], const int out_weights[],
       MPI_Info info, int reorder),
      (old, in, from, in_weights, out, to, out_weights, info, reorder))
RECORD(Comm_idup, (MPI_Comm old, MPI_Comm* made, MPI_Request* request), (old, made, request),
       declare(*made, old), describe_making(old, request))
// clang-format on

/// The library may give the same handle to a later communicator.
static int release(const char* name, int (*real)(MPI_Comm*), MPI_Comm* communicator) {
  const uintptr_t value = (uintptr_t)*communicator;
  const Call call = begin_call(name);
  const int result = real(communicator);
  if (end_call(&call, result)) {
    remove_handle(communicator_handle, value);
    finish_call();
  }
  return result;
}

WRAP(Comm_free, MPI_Comm* communicator) {
  return release("MPI_Comm_free", REAL(Comm_free), communicator);
}

WRAP(Comm_disconnect, MPI_Comm* communicator) {
  return release("MPI_Comm_disconnect", REAL(Comm_disconnect), communicator);
}
