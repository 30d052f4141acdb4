// The start and the end of a trace, and its phases.

#include <ctype.h>

#include "recorder.h"

static bool is_initialising, has_started;

static void write_header(int rank) {
  int ranks = 0;
  PMPI_Comm_size(MPI_COMM_WORLD, &ranks);
  char host[MPI_MAX_PROCESSOR_NAME + 1] = "";
  int length = 0;
  PMPI_Get_processor_name(host, &length);
  for (int index = 0; index < length; ++index) {
    if (!isgraph((unsigned char)host[index])) {
      host[index] = '_';
    }
  }
  put_number("fabricast-trace 1\nranks ", ranks);
  put_number("\nbuffers host\nrank ", rank);
  put_text(" host=");
  put_text(host);
  put_text("\nphase start\n");
}

/// `is_nested` if one form of MPI_Init has called the other.
static int after_init(int result, bool is_nested) {
  if (result != MPI_SUCCESS || is_nested) {
    return result;
  }
  int rank = 0;
  int threads = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  PMPI_Query_thread(&threads);
  MPI_Comm parent = MPI_COMM_NULL;
  PMPI_Comm_get_parent(&parent);
  if (parent != MPI_COMM_NULL) { // a spawned job would write over the files of the first
    return result;
  }
  has_started = true;
  const bool has_file = open_output(rank);
  if (has_file) {
    write_header(rank);
    declare_first_communicators();
  }
  PMPI_Barrier(MPI_COMM_WORLD); // so that the ranks' clocks start together
  if (has_file) {
    start_recording(threads == MPI_THREAD_MULTIPLE);
  }
  return result;
}

WRAP(Init, int* argc, char*** argv) {
  const bool is_nested = is_initialising;
  is_initialising = true;
  return after_init(REAL(Init)(argc, argv), is_nested);
}

WRAP(Init_thread, int* argc, char*** argv, int required, int* provided) {
  const bool is_nested = is_initialising;
  is_initialising = true;
  return after_init(REAL(Init_thread)(argc, argv, required, provided), is_nested);
}

WRAP(Finalize, void) {
  const Call call = begin_call("MPI_Finalize");
  if (end_call(&call, MPI_SUCCESS)) {
    open_line("end\n");
    stop_recording();
    close_output();
    finish_call();
  }
  if (has_started) {
    has_started = false;
    report_gaps();
  }
  return REAL(Finalize)();
}

RECORD(Pcontrol, (const int level, ...), (level), {
  open_line(level < 0 ? "phase -" : "phase ");
  put_number("", level < 0 ? -(int64_t)level : level);
  put_text("\n");
})
