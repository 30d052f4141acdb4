#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "recorder.h"

enum { bucket_bits = 12 };

static Handle* buckets[1 << bucket_bits];

void* allocate(size_t count, size_t bytes_each) {
  void* memory = calloc(count, bytes_each);
  if (memory == NULL) {
    fputs("fabricast recorder: out of memory\n", stderr);
    abort();
  }
  return memory;
}

/// The link that points to the handle, or the one that ends its bucket.
static Handle** link_to(HandleKind kind, uintptr_t value) {
  const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);
  Handle** link = &buckets[value * golden_ratio >> (64 - bucket_bits)];
  while (*link != NULL && ((*link)->value != value || (*link)->kind != kind)) {
    link = &(*link)->next;
  }
  return link;
}

Handle* find_handle(HandleKind kind, uintptr_t value) {
  return *link_to(kind, value);
}

Handle* add_handle(HandleKind kind, uintptr_t value) {
  Handle** link = link_to(kind, value);
  if (*link == NULL) {
    *link = allocate(1, sizeof(Handle));
    **link = (Handle){.kind = kind, .value = value};
  }
  return *link;
}

void remove_handle(HandleKind kind, uintptr_t value) {
  Handle** link = link_to(kind, value);
  Handle* handle = *link;
  if (handle != NULL) {
    *link = handle->next;
    free(handle);
  }
}

int new_request_number(void) {
  static int last;
  return last = last == INT_MAX ? 0 : last + 1;
}

// Libraries give one shared handle to all requests that are complete at once. Those share a number too.
Handle* activate_request(MPI_Request request) {
  Handle* handle = add_handle(request_handle, (uintptr_t)request);
  if (!handle->is_active) {
    handle->number = new_request_number();
  }
  handle->is_active = true;
  handle->is_cancelled = false;
  return handle;
}
