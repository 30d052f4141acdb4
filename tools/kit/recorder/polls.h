// Programs poll tens of millions of times, mostly in vain, so that path is inline, and seldom reads the clock.
#pragma once

#include "interpose.h"

#pragma GCC visibility push(hidden)

enum { polls_for_each_timed = 256 };

typedef struct {
  bool is_in_call;
  uint64_t vain_polls; // since the last line, as are the next two
  int64_t timed_polls, timed_ns;
} ThreadState;

extern _Thread_local ThreadState this_thread __attribute__((tls_model("initial-exec")));
extern bool is_recording;

int64_t now_ns(void);

#pragma GCC visibility pop

static inline Call begin_timed_or_not(const char* name, bool is_timed) {
  if (!is_recording || this_thread.is_in_call) {
    return (Call){name, false, 0};
  }
  this_thread.is_in_call = true;
  return (Call){name, true, is_timed ? now_ns() : 0};
}

/// As `begin_call`, for a call that may find nothing to do.
static inline Call begin_poll(const char* name) {
  return begin_timed_or_not(name, this_thread.vain_polls % polls_for_each_timed == 1);
}

/// Takes the place of `end_call` when it found nothing.
static inline void end_vain_poll(Call call) {
  if (call.is_recorded) {
    this_thread.is_in_call = false;
    ++this_thread.vain_polls;
  }
  if (call.start_ns != 0) {
    ++this_thread.timed_polls;
    this_thread.timed_ns += now_ns() - call.start_ns;
  }
}
