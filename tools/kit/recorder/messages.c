// Sends, receives and probes. A blocking receive is written with the source and tag that it met.

#include "recorder.h"

static const char* const standard = NULL;
static const char* const synchronous = "synchronous";
static const char* const buffered = "buffered";

/// `request` is a number in the trace, or negative for a blocking call. The line is left open.
static void put_message(const Message* message, int request) {
  open_line(request < 0 ? "" : "i");
  put_text(message->is_receive ? "recv " : "send ");
  message->peer == MPI_ANY_SOURCE ? put_text("any") : put_number("", message->peer);
  if (!message->is_receive) {
    put_number(" ", message->bytes);
  }
  if (request >= 0) {
    put_number(" ", request);
  }
  if (message->tag != 0) {
    message->tag == MPI_ANY_TAG ? put_text(" tag=any") : put_number(" tag=", message->tag);
  }
  put_communicator(message->communicator);
  if (message->mode != standard) {
    put_text(" mode=");
    put_text(message->mode);
  }
}

static void start(const Message* message, MPI_Request request) {
  Handle* handle = activate_request(request);
  handle->message = *message;
  put_message(message, handle->number);
  close_timed_line();
}

typedef enum { blocking, immediate, persistent } Form;

static void describe(Message message, MPI_Comm communicator, Form form, const MPI_Request* request) {
  const Handle* known = message.peer == MPI_PROC_NULL ? NULL : known_communicator(communicator);
  if (known == NULL) {
    return;
  }
  message.communicator = known->number;
  if (form == blocking) {
    put_message(&message, -1);
    close_timed_line();
  } else if (form == immediate) {
    start(&message, *request);
  } else {
    Handle* handle = add_handle(request_handle, (uintptr_t)*request);
    handle->is_persistent = true;
    handle->message = message;
  }
}

static Message receive_of(int from, int tag) {
  return (Message){.is_receive = true, .peer = from, .tag = tag};
}

#define SEND_PARAMETERS const void *buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm
#define SEND_ARGUMENTS buffer, count, type, to, tag, comm
#define SENT(mode)                                         \
  (Message) {                                              \
    false, 0, to, tag, bytes_of(buffer, count, type), mode \
  }

#define SENDS(name, immediate_name, mode)                                                       \
  RECORD(name, (SEND_PARAMETERS), (SEND_ARGUMENTS), describe(SENT(mode), comm, blocking, NULL)) \
  RECORD(immediate_name, (SEND_PARAMETERS, MPI_Request * request), (SEND_ARGUMENTS, request),   \
         describe(SENT(mode), comm, immediate, request))                                        \
  RECORD(name##_init, (SEND_PARAMETERS, MPI_Request * request), (SEND_ARGUMENTS, request),      \
         describe(SENT(mode), comm, persistent, request))

SENDS(Send, Isend, standard)
SENDS(Rsend, Irsend, standard)
SENDS(Ssend, Issend, synchronous)
SENDS(Bsend, Ibsend, buffered)

#define LATER_RECEIVE(name, form)                                                                                    \
  RECORD(name, (void* buffer, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm, MPI_Request* request), \
         (buffer, count, type, from, tag, comm, request), describe(receive_of(from, tag), comm, form, request))

LATER_RECEIVE(Irecv, immediate)
LATER_RECEIVE(Recv_init, persistent)

static void restart(int count, const MPI_Request requests[]) {
  for (int index = 0; index < count; ++index) {
    const Handle* handle = find_handle(request_handle, (uintptr_t)requests[index]);
    if (handle != NULL) {
      start(&handle->message, requests[index]);
    }
  }
}

RECORD(Start, (MPI_Request * request), (request), restart(1, request))
RECORD(Startall, (int count, MPI_Request requests[]), (count, requests), restart(count, requests))

/// The caller's status, or else one that lasts to the end of the function.
#define KEEP(status) ((status) = (status) == MPI_STATUS_IGNORE ? &(MPI_Status){0} : (status))

static Message received(const MPI_Status* status) {
  return receive_of(status->MPI_SOURCE, status->MPI_TAG);
}

RECORD(Recv, (void* buffer, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm, MPI_Status* status),
       (buffer, count, type, from, tag, comm, KEEP(status)), describe(received(status), comm, blocking, NULL))

static void describe_exchange(Message sent, const MPI_Status* status, MPI_Comm communicator) {
  const Handle* known = known_communicator(communicator);
  if (known == NULL) {
    return;
  }
  const int number = new_request_number();
  Message ends[] = {received(status), sent};
  bool has_request = false;
  for (size_t index = 0; index < 2; ++index) {
    if (ends[index].peer != MPI_PROC_NULL) {
      ends[index].communicator = known->number;
      put_message(&ends[index], number);
      put_text("\n");
      has_request = true;
    }
  }
  if (has_request) {
    put_number("wait ", number);
    close_timed_line();
  }
}

RECORD(Sendrecv,
       (const void* buffer, int count, MPI_Datatype type, int to, int tag, void* into, int room, MPI_Datatype into_type,
        int from, int from_tag, MPI_Comm comm, MPI_Status* status),
       (buffer, count, type, to, tag, into, room, into_type, from, from_tag, comm, KEEP(status)),
       describe_exchange(SENT(standard), status, comm))
RECORD(Sendrecv_replace,
       (void* buffer, int count, MPI_Datatype type, int to, int tag, int from, int from_tag, MPI_Comm comm,
        MPI_Status* status),
       (buffer, count, type, to, tag, from, from_tag, comm, KEEP(status)),
       describe_exchange(SENT(standard), status, comm))

/// A probe waits for nothing in a replay: the receive that follows it does. A matched probe says what that will take.
static void describe_probe(MPI_Comm communicator, const MPI_Message* matched, const MPI_Status* status) {
  const Handle* known = known_communicator(communicator);
  if (known == NULL) {
    return;
  }
  if (matched != NULL && status->MPI_SOURCE != MPI_PROC_NULL) {
    Handle* handle = add_handle(message_handle, (uintptr_t)*matched);
    handle->message = received(status);
    handle->message.communicator = known->number;
  }
  open_line("wait");
  close_timed_line();
}

RECORD(Probe, (int from, int tag, MPI_Comm comm, MPI_Status* status), (from, tag, comm, status),
       describe_probe(comm, NULL, NULL))
RECORD(Mprobe, (int from, int tag, MPI_Comm comm, MPI_Message* message, MPI_Status* status),
       (from, tag, comm, message, KEEP(status)), describe_probe(comm, message, status))

static int end_probing_poll(const Call* call, int result, const int* found, MPI_Comm communicator,
                            const MPI_Message* matched, const MPI_Status* status) {
  if (result == MPI_SUCCESS && !*found) {
    end_vain_poll(*call);
  } else if (end_call(call, result)) {
    describe_probe(communicator, matched, status);
    finish_call();
  }
  return result;
}

WRAP(Iprobe, int from, int tag, MPI_Comm comm, int* found, MPI_Status* status) {
  const Call call = begin_poll("MPI_Iprobe");
  return end_probing_poll(&call, REAL(Iprobe)(from, tag, comm, found, status), found, comm, NULL, NULL);
}

WRAP(Improbe, int from, int tag, MPI_Comm comm, int* found, MPI_Message* message, MPI_Status* status) {
  const Call call = begin_poll("MPI_Improbe");
  const int result = REAL(Improbe)(from, tag, comm, found, message, KEEP(status));
  return end_probing_poll(&call, result, found, comm, message, status);
}

static void describe_matched(MPI_Message message, const MPI_Request* request) {
  const Handle* handle = find_handle(message_handle, (uintptr_t)message);
  if (handle != NULL && request != NULL) {
    start(&handle->message, *request);
  } else if (handle != NULL) {
    put_message(&handle->message, -1);
    close_timed_line();
  }
  remove_handle(message_handle, (uintptr_t)message);
}

RECORD_AFTER(MPI_Message matched = *message, Mrecv,
             (void* buffer, int count, MPI_Datatype type, MPI_Message* message, MPI_Status* status),
             (buffer, count, type, message, status), describe_matched(matched, NULL))
RECORD_AFTER(MPI_Message matched = *message, Imrecv,
             (void* buffer, int count, MPI_Datatype type, MPI_Message* message, MPI_Request* request),
             (buffer, count, type, message, request), describe_matched(matched, request))
