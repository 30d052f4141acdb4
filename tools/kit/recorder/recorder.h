#pragma once

#include <mpi.h>
#include <stddef.h>

#include "polls.h"

#pragma GCC visibility push(hidden)

// output.c: the rank's file. A line is an action, then numbers and keys.

/// False, with a message, if the file cannot be made.
bool open_output(int rank);
void close_output(void);
void put_text(const char* text);
void put_number(const char* before, int64_t number);

// calls.c: the clock.

void start_recording(bool has_threads);
void stop_recording(void);
/// Starts a line for the call being described, after those for the time since the last.
void open_line(const char* action);
/// Ends the line that carries the call's measured time. Others end with a plain newline.
void close_timed_line(void);

// gaps.c: what a trace cannot represent.

void count_gap(const char* name);
/// Collective over the world.
void report_gaps(void);

// handles.c: what is known about the program's handles.

typedef enum { communicator_handle, request_handle, message_handle } HandleKind;

typedef struct {
  bool is_receive;
  int communicator, peer, tag;
  int64_t bytes;
  const char* mode; // of a send; null for the standard one
} Message;

typedef struct Handle {
  struct Handle* next;
  HandleKind kind;
  uintptr_t value;
  int number;     // in the trace, of a communicator or an active request
  int size, rank; // of a communicator
  bool is_active, is_persistent, is_cancelled;
  Message message;
} Handle;

Handle* find_handle(HandleKind kind, uintptr_t value);
/// The one that is there, or else a blank one.
Handle* add_handle(HandleKind kind, uintptr_t value);
void remove_handle(HandleKind kind, uintptr_t value);
int new_request_number(void);
/// Marks a request as started, and gives it a number if it has none.
Handle* activate_request(MPI_Request request);
/// Never null: it ends the program instead.
void* allocate(size_t count, size_t bytes_each);

// communicators.c

void declare_first_communicators(void);
/// Null, and the call is reported, for one that a trace cannot name.
const Handle* known_communicator(MPI_Comm communicator);
void put_communicator(int number);

// buffers.c

/// Writes a line for the first buffer that is on a GPU, so it must come before another line is opened.
void note_buffer(const void* buffer);
/// It notes the buffer too, unless that is null.
int64_t bytes_of(const void* buffer, int64_t count, MPI_Datatype type);

#pragma GCC visibility pop
