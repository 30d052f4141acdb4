// Makes every kind of call that the recorder represents, each kind in a phase of its own, on four ranks. It checks what
// it receives, so a recorder that disturbed a call would fail it.

#include <mpi.h>
#include <stdlib.h>

enum { ranks = 4, count = 10 };

static int rank, next, previous;
static int out[ranks * count], in[ranks * count];

static void require(int holds) {
  if (!holds) {
    MPI_Abort(MPI_COMM_WORLD, 3);
  }
}

/// Seven messages of 40 bytes from each rank to the next.
static void messages(MPI_Comm comm) {
  MPI_Request requests[2];
  MPI_Status status;
  MPI_Sendrecv(out, count, MPI_INT, next, 1, in, count, MPI_INT, MPI_ANY_SOURCE, 1, comm, &status);
  require(in[0] == previous && status.MPI_SOURCE == previous);
  MPI_Irecv(in, count, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &requests[0]);
  MPI_Issend(out, count, MPI_INT, next, 2, comm, &requests[1]);
  MPI_Status statuses[2];
  MPI_Waitall(2, requests, statuses);

  MPI_Recv_init(in, count, MPI_INT, previous, 3, comm, &requests[0]);
  MPI_Send_init(out, count, MPI_INT, next, 3, comm, &requests[1]);
  for (int round = 0; round < 2; ++round) {
    MPI_Startall(2, requests);
    for (int left = 2, index = 0, done = 0; left > 0; left -= done) {
      MPI_Testany(2, requests, &index, &done, MPI_STATUS_IGNORE);
    }
  }
  MPI_Request_free(&requests[0]);
  MPI_Request_free(&requests[1]);

  static char room[1000];
  MPI_Buffer_attach(room, sizeof room);
  MPI_Bsend(out, count, MPI_INT, next, 4, comm);
  MPI_Probe(previous, 4, comm, MPI_STATUS_IGNORE);
  MPI_Recv(in, count, MPI_INT, previous, 4, comm, MPI_STATUS_IGNORE);
  MPI_Message message;
  MPI_Isend(out, count, MPI_INT, next, 5, comm, &requests[0]);
  MPI_Mprobe(MPI_ANY_SOURCE, 5, comm, &message, MPI_STATUS_IGNORE);
  MPI_Mrecv(in, count, MPI_INT, &message, MPI_STATUS_IGNORE);
  MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
  MPI_Sendrecv_replace(in, count, MPI_INT, next, 6, previous, 6, comm, MPI_STATUS_IGNORE);

  MPI_Send(out, count, MPI_INT, MPI_PROC_NULL, 7, comm);
  MPI_Irecv(in, count, MPI_INT, previous, 8, comm, &requests[0]);
  MPI_Cancel(&requests[0]);
  MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
}

/// 40 bytes each way between ranks 0 and 2, and between 1 and 3.
static void halves(void) {
  MPI_Comm half;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &half);
  MPI_Request request;
  MPI_Ialltoall(out, count, MPI_INT, in, count, MPI_INT, half, &request);
  MPI_Barrier(half);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  require(in[0] == 2 + rank % 2);
  MPI_Comm_free(&half);
}

static void collectives(MPI_Comm comm) {
  const int counts[ranks] = {1, 2, 3, 4};
  const int own[ranks] = {rank + 1, rank + 1, rank + 1, rank + 1};
  const int offsets[ranks] = {0, count, 2 * count, 3 * count};
  MPI_Bcast(in, count, MPI_INT, 1, comm);
  MPI_Reduce(out, in, count, MPI_INT, MPI_SUM, 2, comm);
  MPI_Scan(out, in, count, MPI_INT, MPI_SUM, comm);
  MPI_Gather(out, count, MPI_INT, in, rank == 3 ? count : 0, MPI_INT, 3, comm);
  MPI_Scatter(out, rank == 3 ? count : 0, MPI_INT, in, count, MPI_INT, 3, comm);
  MPI_Gatherv(out, rank + 1, MPI_INT, in, counts, offsets, MPI_INT, 0, comm);
  MPI_Scatterv(out, counts, offsets, MPI_INT, in, rank + 1, MPI_INT, 0, comm);
  MPI_Allgather(out, count, MPI_INT, in, count, MPI_INT, comm);
  MPI_Allgatherv(out, rank + 1, MPI_INT, in, counts, offsets, MPI_INT, comm);
  MPI_Alltoallv(out, counts, offsets, MPI_INT, in, own, offsets, MPI_INT, comm);
  MPI_Reduce_scatter(out, in, counts, MPI_INT, MPI_SUM, comm);
  MPI_Allreduce(out, in, count, MPI_INT, MPI_SUM, comm);
  require(in[0] == 0 + 1 + 2 + 3);
}

static void neighbours(void) {
  const int side = ranks;
  const int is_periodic = 1;
  MPI_Comm ring;
  MPI_Cart_create(MPI_COMM_WORLD, 1, &side, &is_periodic, 0, &ring);
  MPI_Neighbor_allgather(out, 1, MPI_INT, in, 1, MPI_INT, ring);
  require(in[0] == previous && in[1] == next);
}

/// A message of 4 bytes from each rank to the next, forty times at once.
static void crowd(MPI_Comm comm) {
  enum { each_way = ranks * count };
  MPI_Request requests[2 * each_way];
  for (int index = 0; index < each_way; ++index) {
    MPI_Irecv(&in[index], 1, MPI_INT, MPI_ANY_SOURCE, index, comm, &requests[index]);
    MPI_Isend(&out[index], 1, MPI_INT, next, index, comm, &requests[each_way + index]);
  }
  int indices[2 * each_way];
  MPI_Status* volatile ignored = MPI_STATUSES_IGNORE; // GCC mistakes MPICH's constant for a short array
  for (int left = 2 * each_way, done = 0; left > 0; left -= done) {
    MPI_Waitsome(2 * each_way, requests, &done, indices, ignored);
  }
  require(in[each_way - 1] == previous);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  next = (rank + 1) % ranks;
  previous = (rank + ranks - 1) % ranks;
  for (int index = 0; index < ranks * count; ++index) {
    out[index] = rank;
  }
  MPI_Comm copy;
  MPI_Comm_dup(MPI_COMM_WORLD, &copy);
  MPI_Pcontrol(1);
  messages(copy);
  MPI_Pcontrol(2);
  halves();
  MPI_Pcontrol(3);
  collectives(MPI_COMM_WORLD);
  MPI_Pcontrol(4);
  neighbours();
  MPI_Request request;
  MPI_Comm_idup(MPI_COMM_WORLD, &copy, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Pcontrol(5);
  crowd(copy);
  MPI_Finalize();
  return EXIT_SUCCESS;
}
