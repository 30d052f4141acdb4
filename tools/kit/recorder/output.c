#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "recorder.h"

// Lines are put together by hand in a large buffer, because printf would cost more than many an MPI call.
static char buffer[1 << 20];
static size_t used;
static FILE* file;
static char path[PATH_MAX];
static int first_error;

bool open_output(int rank) {
  const char* folder = getenv("FABRICAST_TRACE");
  folder = folder != NULL && *folder != '\0' ? folder : "fabricast-trace";
  mkdir(folder, 0777);
  snprintf(path, sizeof path, "%s/%d.trace", folder, rank);
  file = fopen(path, "we");
  if (file == NULL) {
    fprintf(stderr, "fabricast recorder: cannot write %s: %s; this rank is not recorded\n", path, strerror(errno));
    return false;
  }
  setvbuf(file, NULL, _IONBF, 0);
  return true;
}

/// After a failure nothing more is written, so the file lacks its last line and is known to be cut off.
static void flush(void) {
  if (first_error == 0 && fwrite(buffer, 1, used, file) != used) {
    first_error = errno;
  }
  used = 0;
}

void close_output(void) {
  flush();
  if (fclose(file) != 0 && first_error == 0) {
    first_error = errno;
  }
  if (first_error != 0) {
    fprintf(stderr, "fabricast recorder: %s is cut off: %s\n", path, strerror(first_error));
  }
}

static void put_bytes(const char* bytes, size_t count) {
  if (used + count > sizeof buffer) {
    flush();
  }
  memcpy(buffer + used, bytes, count);
  used += count;
}

void put_text(const char* text) {
  put_bytes(text, strlen(text));
}

void put_number(const char* before, int64_t number) {
  char digits[20];
  size_t first = sizeof digits;
  uint64_t rest = number > 0 ? (uint64_t)number : 0;
  do {
    digits[--first] = (char)('0' + rest % 10);
    rest /= 10;
  } while (rest > 0);
  put_text(before);
  put_bytes(digits + first, sizeof digits - first);
}
