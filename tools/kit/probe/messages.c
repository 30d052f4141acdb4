// The patterns of `fabricast run pingpong`, `bandwidth` and `alltoall`.

#include "probe.h"

enum { window = 64, acknowledgement_bytes = 4, most_alltoall_ranks = 1024 };

/// Messages walk through the buffers, so that their data comes from memory, as a program's does.
static size_t next_offset(const struct Probe* probe, struct Case* test, size_t bytes) {
  const size_t offset = test->offset + bytes <= probe->buffer_bytes ? test->offset : 0;
  test->offset = offset + bytes;
  return offset;
}

/// The first half of the ranks lead.
static int peer_of(const struct Case* test, MPI_Comm among, bool* leads) {
  int rank = 0;
  MPI_Comm_rank(among, &rank);
  *leads = rank < test->pairs;
  return *leads ? rank + test->pairs : rank - test->pairs;
}

static void ping_pong(const struct Probe* probe, struct Case* test, MPI_Comm among) {
  bool leads = false;
  const int peer = peer_of(test, among, &leads);
  const size_t offset = next_offset(probe, test, test->bytes);
  for (int trip = 0; trip < 2; ++trip) {
    if ((trip == 0) == leads) {
      MPI_Send(probe->source + offset, (int)test->bytes, MPI_BYTE, peer, 0, among);
    } else {
      MPI_Recv(probe->target + offset, (int)test->bytes, MPI_BYTE, peer, 0, among, MPI_STATUS_IGNORE);
    }
  }
}

static void send_window(const struct Probe* probe, struct Case* test, MPI_Comm among) {
  bool leads = false;
  const int peer = peer_of(test, among, &leads);
  const size_t offset = next_offset(probe, test, window * test->bytes);
  MPI_Request requests[2 * window];
  MPI_Status statuses[2 * window];
  int posted = 0;
  for (size_t i = 0; (test->both_ways || !leads) && i < window; ++i) {
    MPI_Irecv(probe->target + offset + i * test->bytes, (int)test->bytes, MPI_BYTE, peer, 0, among,
              &requests[posted++]);
  }
  for (size_t i = 0; (test->both_ways || leads) && i < window; ++i) {
    MPI_Isend(probe->source + offset + i * test->bytes, (int)test->bytes, MPI_BYTE, peer, 0, among,
              &requests[posted++]);
  }
  MPI_Waitall(posted, requests, statuses);
  if (!test->both_ways && leads) {
    MPI_Recv(probe->target, acknowledgement_bytes, MPI_BYTE, peer, 1, among, MPI_STATUS_IGNORE);
  } else if (!test->both_ways) {
    MPI_Send(probe->source, acknowledgement_bytes, MPI_BYTE, peer, 1, among);
  }
}

static void all_to_all(const struct Probe* probe, struct Case* test, MPI_Comm among) {
  const size_t offset = next_offset(probe, test, test->ranks * test->bytes);
  const int bytes = (int)test->bytes;
  MPI_Alltoall(probe->source + offset, bytes, MPI_BYTE, probe->target + offset, bytes, MPI_BYTE, among);
}

/// The quick probe takes a few of the sizes.
static void measure_sizes(const struct Probe* probe, struct Case test, size_t least, size_t most, size_t factor) {
  for (test.bytes = least; test.bytes <= most; test.bytes *= probe->is_quick ? 32 : factor) {
    measure(probe, test);
  }
}

/// Between the first ranks of a job and its last: within one node, or from one node to another.
static void measure_pairs(const struct Probe* probe, int nodes) {
  const int ranks = nodes * probe->ranks_per_node;
  if (ranks < 2) {
    return;
  }
  const size_t largest = probe->buffer_bytes / window / 2;
  struct Case trips = {"pingpong", nodes, ranks, .pairs = 1, .step = ping_pong, .operations = 2};
  measure_sizes(probe, trips, 8, 8 * largest, 2); // every doubling, to find the protocols' limits
  if (nodes == 1 && ranks > 2) {
    trips.group_size = 2; // neighbours, on one socket
    measure_sizes(probe, trips, 8, 8 * largest, 4);
  }
  struct Case stream = {"bandwidth", nodes, ranks, .window = window, .step = send_window, .operations = window};
  for (int pairs = 1; stream.pairs < ranks / 2; pairs *= 4) {
    stream.pairs = pairs < ranks / 2 ? pairs : ranks / 2;
    measure_sizes(probe, stream, 16, largest, pairs == 1 ? 4 : 16);
  }
  stream.both_ways = true;
  measure_sizes(probe, stream, 4096, largest, 16);
}

void measure_messages(const struct Probe* probe) {
  measure_pairs(probe, 1);
  if (probe->nodes > 1) {
    measure_pairs(probe, 2);
  }
  for (int nodes = 1; nodes <= probe->nodes; nodes *= 2) {
    const int ranks = nodes * probe->ranks_per_node;
    if (ranks > 1 && (nodes <= 2 || ranks <= most_alltoall_ranks)) { // a larger one would make the fit slow
      const struct Case exchange = {"alltoall", nodes, ranks, .step = all_to_all};
      measure_sizes(probe, exchange, 16, probe->buffer_bytes / ranks, 4);
    }
  }
}
