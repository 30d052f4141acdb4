#include "recorder.h"

/// Counts that differ by member, of one type or of a type each.
typedef struct {
  const int* counts;
  MPI_Datatype type;
  const MPI_Datatype* types;
} Sizes;

/// In the terms of the trace's format.
typedef struct {
  const char* action;
  int64_t bytes;
  int root;
  Sizes sent, received;
} Collective;

static const int* listed(const void* buffer, const int* counts) {
  note_buffer(buffer);
  return counts;
}

static bool is_in_place(const void* buffer) {
  return buffer == MPI_IN_PLACE;
}

static int64_t size_for(const Sizes* sizes, int position) {
  return bytes_of(NULL, sizes->counts[position], sizes->types != NULL ? sizes->types[position] : sizes->type);
}

static void put_sizes(const char* key, const Sizes* sizes, int members) {
  for (int first = 0, end = 0; sizes->counts != NULL && first < members; first = end) {
    const int64_t bytes = size_for(sizes, first);
    for (end = first + 1; end < members && size_for(sizes, end) == bytes;) {
      ++end;
    }
    put_number(first == 0 ? key : ",", bytes);
    if (end > first + 1) {
      put_number("*", end - first);
    }
  }
}

static void write_collective(Collective collective, const Handle* communicator, const MPI_Request* request) {
  open_line(request != NULL ? "i" : "");
  put_text(collective.action);
  if (request != NULL) {
    put_number(" ", activate_request(*request)->number);
  }
  put_communicator(communicator->number);
  if (collective.bytes > 0) {
    put_number(" bytes=", collective.bytes);
  }
  if (collective.root > 0) {
    put_number(" root=", collective.root);
  }
  put_sizes(" sent=", &collective.sent, communicator->size);
  put_sizes(" received=", &collective.received, communicator->size);
  close_timed_line();
}

#define DESCRIBE(request, ...)                                             \
  const Handle* known = known_communicator(comm);                          \
  if (known != NULL) {                                                     \
    write_collective((Collective){.action = __VA_ARGS__}, known, request); \
  }

/// Defines the blocking and the immediate form. The last arguments are the fields of a Collective.
#define COLLECTIVE(name, immediate_name, parameters, arguments, ...)                                                   \
  RECORD(name, (UNPACK parameters, MPI_Comm comm), (UNPACK arguments, comm), DESCRIBE(NULL, __VA_ARGS__))              \
  RECORD(immediate_name, (UNPACK parameters, MPI_Comm comm, MPI_Request * request), (UNPACK arguments, comm, request), \
         DESCRIBE(request, __VA_ARGS__))

// Runs of parameters that many share. Only the side that is significant on this rank may be asked for its size.
// clang-format off
#define OUT const void* out, int out_count, MPI_Datatype out_type
#define OUT_ARGUMENTS out, out_count, out_type
#define IN void* in, int in_count, MPI_Datatype in_type
#define IN_ARGUMENTS in, in_count, in_type
#define IN_BYTES .bytes = bytes_of(in, in_count, in_type)
#define OUTS const void* out, const int out_counts[], const int out_offsets[]
#define OUTS_ARGUMENTS out, out_counts, out_offsets
#define INS void* in, const int in_counts[], const int in_offsets[]
#define INS_ARGUMENTS in, in_counts, in_offsets
#define OPERANDS const void* out, void* in, int in_count, MPI_Datatype in_type, MPI_Op operation
#define OPERANDS_ARGUMENTS out, in, in_count, in_type, operation
#define IS_ROOT (known->rank == root)

RECORD(Barrier, (MPI_Comm comm), (comm), DESCRIBE(NULL, "barrier"))
RECORD(Ibarrier, (MPI_Comm comm, MPI_Request* request), (comm, request), DESCRIBE(request, "barrier"))
COLLECTIVE(Bcast, Ibcast, (IN, int root), (IN_ARGUMENTS, root), "bcast", IN_BYTES, .root = root)
COLLECTIVE(Reduce, Ireduce, (OPERANDS, int root), (OPERANDS_ARGUMENTS, root), "reduce", IN_BYTES, .root = root)
COLLECTIVE(Allreduce, Iallreduce, (OPERANDS), (OPERANDS_ARGUMENTS), "allreduce", IN_BYTES)
COLLECTIVE(Scan, Iscan, (OPERANDS), (OPERANDS_ARGUMENTS), "scan", IN_BYTES)
COLLECTIVE(Exscan, Iexscan, (OPERANDS), (OPERANDS_ARGUMENTS), "scan", IN_BYTES)
COLLECTIVE(Reduce_scatter_block, Ireduce_scatter_block, (OPERANDS), (OPERANDS_ARGUMENTS), "reduce-scatter", IN_BYTES)
COLLECTIVE(Reduce_scatter, Ireduce_scatter,
           (const void* out, void* in, const int counts[], MPI_Datatype type, MPI_Op operation),
           (out, in, counts, type, operation), "reduce-scatter", .received = {listed(in, counts), type, NULL})
COLLECTIVE(Allgather, Iallgather, (OUT, IN), (OUT_ARGUMENTS, IN_ARGUMENTS), "allgather", IN_BYTES)
COLLECTIVE(Alltoall, Ialltoall, (OUT, IN), (OUT_ARGUMENTS, IN_ARGUMENTS), "alltoall", IN_BYTES)
COLLECTIVE(Gather, Igather, (OUT, IN, int root), (OUT_ARGUMENTS, IN_ARGUMENTS, root), "gather", .root = root,
           .bytes = IS_ROOT ? bytes_of(IN_ARGUMENTS) : bytes_of(OUT_ARGUMENTS))
COLLECTIVE(Scatter, Iscatter, (OUT, IN, int root), (OUT_ARGUMENTS, IN_ARGUMENTS, root), "scatter", .root = root,
           .bytes = IS_ROOT ? bytes_of(OUT_ARGUMENTS) : bytes_of(IN_ARGUMENTS))
COLLECTIVE(Gatherv, Igatherv, (OUT, INS, MPI_Datatype in_type, int root), (OUT_ARGUMENTS, INS_ARGUMENTS, in_type, root),
           "gatherv", .root = root, .bytes = IS_ROOT ? 0 : bytes_of(OUT_ARGUMENTS))
COLLECTIVE(Scatterv, Iscatterv, (OUTS, MPI_Datatype out_type, IN, int root),
           (OUTS_ARGUMENTS, out_type, IN_ARGUMENTS, root), "scatterv", .root = root,
           .sent = {IS_ROOT ? listed(out, out_counts) : NULL, out_type, NULL})
COLLECTIVE(Allgatherv, Iallgatherv, (OUT, INS, MPI_Datatype in_type), (OUT_ARGUMENTS, INS_ARGUMENTS, in_type),
           "allgatherv", .received = {listed(in, in_counts), in_type, NULL})
COLLECTIVE(Alltoallv, Ialltoallv, (OUTS, MPI_Datatype out_type, INS, MPI_Datatype in_type),
           (OUTS_ARGUMENTS, out_type, INS_ARGUMENTS, in_type), "alltoallv",
           .received = {listed(in, in_counts), in_type, NULL},
           .sent = {is_in_place(out) ? in_counts : out_counts, is_in_place(out) ? in_type : out_type, NULL})
COLLECTIVE(Alltoallw, Ialltoallw, (OUTS, const MPI_Datatype out_types[], INS, const MPI_Datatype in_types[]),
           (OUTS_ARGUMENTS, out_types, INS_ARGUMENTS, in_types), "alltoallv",
           .received = {listed(in, in_counts), MPI_BYTE, in_types},
           .sent = {is_in_place(out) ? in_counts : out_counts, MPI_BYTE, is_in_place(out) ? in_types : out_types})
// clang-format on
