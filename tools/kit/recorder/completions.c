// Waits and tests. Each is written as a wait for the requests that it did complete.

#include <stdlib.h>

#include "recorder.h"

enum { few_requests = 16 };

/// A call overwrites the handles that it completes, and its caller may not want their statuses.
typedef struct {
  Call call;
  MPI_Request* requests;
  MPI_Status* statuses;
  MPI_Status* own_statuses;
  MPI_Request few_requests[few_requests];
  MPI_Status few_statuses[few_requests];
} Watch;

/// `statuses` is null if the caller ignores them.
static void watch(Watch* it, Call call, int count, const MPI_Request requests[], MPI_Status* statuses) {
  const bool are_few = count <= few_requests;
  it->call = call;
  it->requests = are_few ? it->few_requests : allocate(count, sizeof(MPI_Request));
  it->own_statuses = are_few || statuses != NULL ? it->few_statuses : allocate(count, sizeof(MPI_Status));
  it->statuses = statuses != NULL ? statuses : it->own_statuses;
  for (int index = 0; index < count; ++index) {
    it->requests[index] = requests[index];
  }
}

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

static Handle* active_request(const Watch* it, const int* indices, int nth) {
  Handle* handle = find_handle(request_handle, (uintptr_t)it->requests[indices != NULL ? indices[nth] : nth]);
  return handle != NULL && handle->is_active ? handle : NULL;
}

static void write_wait(const Watch* it, int completed, const int* indices) {
  for (int nth = 0; nth < completed; ++nth) {
    const Handle* handle = active_request(it, indices, nth);
    if (handle != NULL) {
      write_outcome(handle, &it->statuses[nth]);
    }
  }
  open_line("wait");
  for (int nth = 0; nth < completed; ++nth) {
    Handle* handle = active_request(it, indices, nth);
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

/// The requests completed are those at `indices`, or else the first.
static int unwatch(Watch* it, int result, int completed, const int* indices) {
  if (result == MPI_SUCCESS && completed <= 0) {
    end_vain_poll(&it->call);
  } else if (end_call(&it->call, result)) {
    write_wait(it, completed, indices);
    finish_call();
  }
  if (it->requests != it->few_requests) {
    free(it->requests);
  }
  if (it->own_statuses != it->few_statuses) {
    free(it->own_statuses);
  }
  return result;
}

/// The last two arguments say, after the call, how many requests it completed and which.
#define COMPLETION(name, begin, parameters, arguments, count, ignored, completed, indices)     \
  WRAP(name, UNPACK parameters, MPI_Status* statuses) {                                        \
    Watch it;                                                                                  \
    watch(&it, begin("MPI_" #name), count, requests, statuses == (ignored) ? NULL : statuses); \
    const int result = REAL(name)(UNPACK arguments, it.statuses);                              \
    return unwatch(&it, result, result == MPI_SUCCESS ? (completed) : 0, indices);             \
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
