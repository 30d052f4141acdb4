#include <dlfcn.h>

#include "recorder.h"

// From the CUDA driver's interface, which is looked up only if the program has loaded it.
enum { memory_type_attribute = 2, device_memory_type = 2 };
static int (*get_pointer_attribute)(void* value, int attribute, uintptr_t pointer);

static bool is_on_gpu(const void* buffer) {
  static uint64_t buffers_seen;
  ++buffers_seen;
  const bool is_time_to_look = (buffers_seen & (buffers_seen - 1)) == 0; // ever more rarely, as a search is slow
  if (get_pointer_attribute == NULL && is_time_to_look) {
    void* driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    get_pointer_attribute = driver != NULL ? dlsym(driver, "cuPointerGetAttribute") : NULL;
  }
  unsigned type = 0;
  return get_pointer_attribute != NULL && get_pointer_attribute(&type, memory_type_attribute, (uintptr_t)buffer) == 0 &&
         type == device_memory_type;
}

void note_buffer(const void* buffer) {
  static bool has_seen_gpu;
  if (!has_seen_gpu && buffer != NULL && is_on_gpu(buffer)) {
    has_seen_gpu = true;
    put_text("buffers gpu\n");
  }
}

int64_t bytes_of(const void* buffer, int64_t count, MPI_Datatype type) {
  MPI_Count element_bytes = 0;
  if (count > 0) {
    note_buffer(buffer);
    PMPI_Type_size_x(type, &element_bytes);
  }
  return count * element_bytes;
}
