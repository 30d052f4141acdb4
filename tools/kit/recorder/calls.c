// Times the calls. What lies between two of them is compute, less the time spent in polls that found nothing.

#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for RTLD_NEXT
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "recorder.h"

enum { polls_for_each_timed = 32 };

#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

static bool is_recording, needs_lock;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static THREAD_LOCAL bool is_in_call;

/// Since the last line.
static THREAD_LOCAL struct { int64_t count, timed_count, timed_ns; } vain_polls;

static struct {
  const char* name;
  int64_t start_ns, end_ns;
} described;
static int64_t written_until_ns;

static int64_t now_ns(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

void* find_in_library(const char* name) {
  void* function = dlsym(RTLD_NEXT, name);
  if (function == NULL) {
    fprintf(stderr, "fabricast recorder: the MPI library has no %s; build with the program's own mpicc\n", name);
    abort();
  }
  return function;
}

void start_recording(bool has_threads) {
  needs_lock = has_threads;
  written_until_ns = now_ns();
  is_recording = true;
}

void stop_recording(void) {
  is_recording = false;
}

static Call begin(const char* name, bool is_timed) {
  if (!is_recording || is_in_call) {
    return (Call){name, false, 0};
  }
  is_in_call = true;
  return (Call){name, true, is_timed ? now_ns() : 0};
}

Call begin_call(const char* name) {
  return begin(name, true);
}

Call begin_poll(const char* name) {
  return begin(name, vain_polls.count % polls_for_each_timed == 1);
}

void end_vain_poll(const Call* call) {
  if (!call->is_recorded) {
    return;
  }
  is_in_call = false;
  ++vain_polls.count;
  if (call->start_ns != 0) {
    ++vain_polls.timed_count;
    vain_polls.timed_ns += now_ns() - call->start_ns;
  }
}

bool end_call(const Call* call, int result) {
  if (!call->is_recorded) {
    return false;
  }
  if (needs_lock) {
    pthread_mutex_lock(&lock);
  }
  described.name = call->name;
  described.end_ns = now_ns();
  described.start_ns = call->start_ns != 0 ? call->start_ns : described.end_ns;
  if (described.start_ns < written_until_ns) {
    described.start_ns = written_until_ns;
    count_gap("overlapping-threads");
    put_text("unsupported overlapping-threads\n");
  }
  if (result != MPI_SUCCESS) {
    write_unsupported();
    finish_call();
  }
  return result == MPI_SUCCESS;
}

void finish_call(void) {
  if (needs_lock) {
    pthread_mutex_unlock(&lock);
  }
  is_in_call = false;
}

static void put_time(const char* before, int64_t time_ns) {
  put_number(before, time_ns);
  put_text("ns\n");
}

void open_line(const char* action) {
  const int64_t gap_ns = described.start_ns - written_until_ns;
  if (gap_ns > 0) {
    const int64_t estimate_ns =
        vain_polls.timed_count > 0 ? vain_polls.timed_ns / vain_polls.timed_count * vain_polls.count : 0;
    const int64_t polling_ns = estimate_ns < gap_ns ? estimate_ns : gap_ns;
    put_time("compute ", gap_ns - polling_ns);
    if (polling_ns > 0) {
      put_time("wait took=", polling_ns);
    }
    vain_polls.count = vain_polls.timed_count = vain_polls.timed_ns = 0;
    written_until_ns = described.start_ns;
  }
  put_text(action);
}

void close_timed_line(void) {
  put_time(" took=", described.end_ns - written_until_ns);
  written_until_ns = described.end_ns;
}

void write_unsupported(void) {
  count_gap(described.name);
  open_line("unsupported ");
  put_text(described.name);
  close_timed_line();
}
