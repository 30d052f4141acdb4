// Waits and tests. Each is written as a wait for the requests that it did complete.

#include <stdlib.h>
#include <string.h>

#include "recorder.h"

enum { few_requests = 16 };

/// What a call completed: the requests at `indices`, or else the first. They are as they were before it.
typedef struct {
  const MPI_Request* requests;
  const MPI_Status* statuses;
  int count;
  const int* indices;
} Completed;

static void write_cancelled(const Handle* handle) {
  if (handle->message.is_receive) {
    open_line("cancelled");
    put_number(" ", handle->number);
    put_text("\n");
  } else {
    count_gap("cancelled-send");
    open_line("unsupported cancelled-send\n");
  }
}

/// Says what became of a request, if its start left that open.
static void write_outcome(const Handle* handle, const MPI_Status* status) {
  const Message* message = &handle->message;
  int was_cancelled = 0;
  if (handle->is_cancelled) {
    PMPI_Test_cancelled(status, &was_cancelled);
  }
  if (was_cancelled) {
    write_cancelled(handle);
  } else if (message->is_receive && (message->peer == MPI_ANY_SOURCE || message->tag == MPI_ANY_TAG)) {
    open_line("matched");
    put_number(" ", handle->number);
    put_number(" ", status->MPI_SOURCE);
    put_number(" tag=", status->MPI_TAG);
    put_text("\n");
  }
}

static Handle* active_request(const Completed* it, int nth) {
  Handle* handle = find_handle(request_handle, (uintptr_t)it->requests[it->indices != NULL ? it->indices[nth] : nth]);
  return handle != NULL && handle->is_active ? handle : NULL;
}

static void write_wait(const Completed* it) {
  for (int nth = 0; nth < it->count; ++nth) {
    const Handle* handle = active_request(it, nth);
    if (handle != NULL) {
      write_outcome(handle, &it->statuses[nth]);
    }
  }
  open_line("wait");
  for (int nth = 0; nth < it->count; ++nth) {
    Handle* handle = active_request(it, nth);
    if (handle != NULL) {
      put_number(" ", handle->number);
      handle->is_active = false;
      if (!handle->is_persistent) {
        remove_handle(request_handle, handle->value);
      }
    }
  }
  close_timed_line();
}

static void describe(Call call, int result, Completed completed) {
  if (end_call(&call, result)) {
    write_wait(&completed);
    finish_call();
  }
}

/// The last two arguments say, after the call, how many requests it completed and which. The call overwrites their
/// handles, and its caller may not want their statuses, so both need room here.
#define COMPLETION(name, begin, parameters, arguments, count, ignored, completed, indices)               \
  WRAP(name, UNPACK parameters, MPI_Status* statuses) {                                                  \
    struct {                                                                                             \
      MPI_Request requests[few_requests];                                                                \
      MPI_Status statuses[few_requests];                                                                 \
    } room;                                                                                              \
    MPI_Status* const more_room =                                                                        \
        (count) > few_requests ? allocate(count, sizeof(MPI_Status) + sizeof(MPI_Request)) : NULL;       \
    MPI_Request* const before = more_room != NULL ? (MPI_Request*)(more_room + (count)) : room.requests; \
    if ((count) > 0) {                                                                                   \
      memcpy(before, requests, (count) * sizeof(MPI_Request));                                           \
    }                                                                                                    \
    if (statuses == (ignored)) {                                                                         \
      statuses = more_room != NULL ? more_room : room.statuses;                                          \
    }                                                                                                    \
    const Call call = begin("MPI_" #name);                                                               \
    const int result = REAL(name)(UNPACK arguments, statuses);                                           \
    const int finished = result == MPI_SUCCESS ? (completed) : 0;                                        \
    if (result == MPI_SUCCESS && finished == 0) {                                                        \
      end_vain_poll(call);                                                                               \
    } else {                                                                                             \
      describe(call, result, (Completed){before, statuses, finished, indices});                          \
    }                                                                                                    \
    if (more_room != NULL) {                                                                             \
      free(more_room);                                                                                   \
    }                                                                                                    \
    return result;                                                                                       \
  }

// clang-format off
COMPLETION(Wait, begin_call, (MPI_Request* requests), (requests), 1, MPI_STATUS_IGNORE, 1, NULL)
COMPLETION(Test, begin_poll, (MPI_Request* requests, int* done), (requests, done), 1, MPI_STATUS_IGNORE, *done != 0,
           NULL)
COMPLETION(Waitall, begin_call, (int count, MPI_Request* requests), (count, requests), count, MPI_STATUSES_IGNORE,
           count, NULL)
COMPLETION(Testall, begin_poll, (int count, MPI_Request* requests, int* done), (count, requests, done), count,
           MPI_STATUSES_IGNORE, *done ? count : 0, NULL)
COMPLETION(Waitany, begin_call, (int count, MPI_Request* requests, int* index), (count, requests, index), count,
           MPI_STATUS_IGNORE, *index != MPI_UNDEFINED, index)
COMPLETION(Testany, begin_poll, (int count, MPI_Request* requests, int* index, int* done),
           (count, requests, index, done), count, MPI_STATUS_IGNORE, *done && *index != MPI_UNDEFINED, index)
COMPLETION(Waitsome, begin_call, (int count, MPI_Request* requests, int* done, int* indices),
           (count, requests, done, indices), count, MPI_STATUSES_IGNORE, *done == MPI_UNDEFINED ? 0 : *done, indices)
COMPLETION(Testsome, begin_poll, (int count, MPI_Request* requests, int* done, int* indices),
           (count, requests, done, indices), count, MPI_STATUSES_IGNORE, *done == MPI_UNDEFINED ? 0 : *done, indices)
// clang-format on

static void note_cancel(MPI_Request request) {
  Handle* handle = find_handle(request_handle, (uintptr_t)request);
  if (handle != NULL) {
    handle->is_cancelled = true;
  }
}

/// Nobody will learn whether a cancel has worked, so it is taken to have.
static void note_free(MPI_Request request) {
  const Handle* handle = find_handle(request_handle, (uintptr_t)request);
  if (handle != NULL && handle->is_active && handle->is_cancelled) {
    write_cancelled(handle);
  }
  remove_handle(request_handle, (uintptr_t)request);
}

RECORD(Cancel, (MPI_Request * request), (request), note_cancel(*request))
RECORD_AFTER(MPI_Request freed = *request, Request_free, (MPI_Request * request), (request), note_free(freed))
