// The calls that move data or wait, and that a trace cannot represent. Their arguments are only passed on, so each is
// declared with more words than any of them takes, and mpi.h stays out: one list then serves every version of MPI.

#include "interpose.h"

// clang-format off
#define WORDS void* a, void* b, void* c, void* d, void* e, void* f, void* g, void* h, void* i, void* j, void* k, \
              void* l, void* m, void* n
#define ONE(name) \
  int MPI_##name(WORDS); \
  RECORD(name, (WORDS), (a, b, c, d, e, f, g, h, i, j, k, l, m, n), write_unsupported())
// With the form that MPI 4 adds for large counts.
#define BOTH(name) ONE(name) ONE(name##_c)
#define LARGE(name) ONE(name##_c)

// One-sided communication
BOTH(Put) BOTH(Get) BOTH(Accumulate) BOTH(Get_accumulate) BOTH(Rput) BOTH(Rget) BOTH(Raccumulate) BOTH(Rget_accumulate)
ONE(Fetch_and_op) ONE(Compare_and_swap) BOTH(Win_create) BOTH(Win_allocate) BOTH(Win_allocate_shared)
ONE(Win_create_dynamic) ONE(Win_free) ONE(Win_fence) ONE(Win_start) ONE(Win_complete) ONE(Win_post) ONE(Win_wait)
ONE(Win_lock) ONE(Win_unlock) ONE(Win_lock_all) ONE(Win_unlock_all) ONE(Win_flush) ONE(Win_flush_all)
ONE(Win_flush_local) ONE(Win_flush_local_all)

// Neighbourhood collectives
#define NEIGHBOURS(name) BOTH(Neighbor_##name) BOTH(Ineighbor_##name) BOTH(Neighbor_##name##_init)
NEIGHBOURS(allgather) NEIGHBOURS(allgatherv) NEIGHBOURS(alltoall) NEIGHBOURS(alltoallv) NEIGHBOURS(alltoallw)

// Files
#define TRANSFERS(verb) \
  BOTH(File_##verb) BOTH(File_##verb##_at) BOTH(File_##verb##_all) BOTH(File_##verb##_at_all) \
  BOTH(File_##verb##_shared) BOTH(File_##verb##_ordered) BOTH(File_i##verb) BOTH(File_i##verb##_at) \
  BOTH(File_i##verb##_all) BOTH(File_i##verb##_at_all) BOTH(File_i##verb##_shared) BOTH(File_##verb##_all_begin) \
  BOTH(File_##verb##_at_all_begin) BOTH(File_##verb##_ordered_begin)
TRANSFERS(read) TRANSFERS(write)
ONE(File_open) ONE(File_close) ONE(File_sync) ONE(File_set_view) ONE(File_set_size) ONE(File_preallocate)

// Other processes, and communicators that the recorder does not follow
ONE(Comm_spawn) ONE(Comm_spawn_multiple) ONE(Comm_accept) ONE(Comm_connect) ONE(Comm_join) ONE(Intercomm_create)
ONE(Comm_create_from_group) ONE(Intercomm_create_from_groups) ONE(Comm_idup_with_info)

// MPI 4: partitioned messages, persistent collectives and large counts
ONE(Psend_init) ONE(Precv_init) BOTH(Isendrecv) BOTH(Isendrecv_replace) ONE(Barrier_init)
#define SENDS(name, immediate_name) LARGE(name) LARGE(immediate_name) LARGE(name##_init)
SENDS(Send, Isend) SENDS(Ssend, Issend) SENDS(Bsend, Ibsend) SENDS(Rsend, Irsend) SENDS(Recv, Irecv)
LARGE(Sendrecv) LARGE(Sendrecv_replace) LARGE(Mrecv) LARGE(Imrecv)
#define GROUP(name, immediate_name) LARGE(name) LARGE(immediate_name) BOTH(name##_init)
GROUP(Bcast, Ibcast) GROUP(Reduce, Ireduce) GROUP(Allreduce, Iallreduce) GROUP(Scan, Iscan) GROUP(Exscan, Iexscan)
GROUP(Reduce_scatter, Ireduce_scatter) GROUP(Reduce_scatter_block, Ireduce_scatter_block) GROUP(Gather, Igather)
GROUP(Gatherv, Igatherv) GROUP(Scatter, Iscatter) GROUP(Scatterv, Iscatterv) GROUP(Allgather, Iallgather)
GROUP(Allgatherv, Iallgatherv) GROUP(Alltoall, Ialltoall) GROUP(Alltoallv, Ialltoallv) GROUP(Alltoallw, Ialltoallw)
    // clang-format on
