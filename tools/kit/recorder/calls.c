// Times the calls. What lies between two of them is compute, less the time spent in polls that found nothing.

#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for RTLD_NEXT
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "recorder.h"

_Thread_local ThreadState this_thread;
bool is_recording;

static bool needs_lock;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static struct {
  const char* name;
  int64_t start_ns, end_ns;
} described;
static int64_t written_until_ns;
static int64_t clock_cost_ns; // as much as a poll's own

int64_t now_ns(void) {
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
  enum { readings = 16 };
  clock_cost_ns = INT64_MAX;
  for (int reading = 0; reading < readings; ++reading) {
    const int64_t before_ns = now_ns();
    written_until_ns = now_ns();
    if (written_until_ns - before_ns < clock_cost_ns) {
      clock_cost_ns = written_until_ns - before_ns;
    }
  }
  is_recording = true;
}

void stop_recording(void) {
  is_recording = false;
}

Call begin_call(const char* name) {
  return begin_timed_or_not(name, true);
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
  this_thread.is_in_call = false;
}

static void put_time(const char* before, int64_t time_ns) {
  put_number(before, time_ns);
  put_text("ns\n");
}

void open_line(const char* action) {
  const int64_t gap_ns = described.start_ns - written_until_ns;
  if (gap_ns > 0) {
    const int64_t each_ns =
        this_thread.timed_polls > 0 ? this_thread.timed_ns / this_thread.timed_polls - clock_cost_ns : 0;
    const int64_t estimate_ns = each_ns > 0 ? each_ns * (int64_t)this_thread.vain_polls : 0;
    const int64_t polling_ns = estimate_ns < gap_ns ? estimate_ns : gap_ns;
    put_time("compute ", gap_ns - polling_ns);
    if (polling_ns > 0) {
      put_time("wait took=", polling_ns);
    }
    this_thread = (ThreadState){.is_in_call = true};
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
