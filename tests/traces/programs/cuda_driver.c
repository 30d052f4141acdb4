// Stands in for libcuda.so.1, and says that every buffer is on a GPU.

#include <stdint.h>

// NOLINTNEXTLINE(readability-identifier-naming): the driver's name for it
int cuPointerGetAttribute(unsigned* value, int attribute, uintptr_t pointer) {
  enum { memory_type = 2, device_memory = 2 };
  *value = attribute == memory_type && pointer != 0 ? device_memory : 0;
  return 0;
}
