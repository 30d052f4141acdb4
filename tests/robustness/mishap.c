// Preloaded into the program, this strikes halfway through the first write to an output in the working folder. MISHAP
// holds "full", "interrupt" or "kill", and perhaps "nfs" for a file system that has no nameless files.

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool is_asked(const char* mishap) {
  const char* asked = getenv("MISHAP");
  return asked != NULL && strstr(asked, mishap) != NULL;
}

static bool is_output(int descriptor) {
  char link[64];
  char path[PATH_MAX] = "";
  char folder[PATH_MAX];
  snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
  return readlink(link, path, sizeof path - 1) > 0 && getcwd(folder, sizeof folder) != NULL &&
         strncmp(path, folder, strlen(folder)) == 0 && strstr(path, ".journal") == NULL;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved.

ssize_t write(int descriptor, const void* data, size_t size) {
  static bool has_struck = false;
  if (!is_output(descriptor)) {
    return syscall(SYS_write, descriptor, data, size);
  }
  if (has_struck && is_asked("full")) {
    errno = ENOSPC;
    return -1;
  }
  const ssize_t written = syscall(SYS_write, descriptor, data, has_struck ? size : size / 2);
  has_struck = true;
  if (!is_asked("full")) {
    raise(is_asked("kill") ? SIGKILL : SIGINT);
  }
  return written;
}

int open(const char* path, int flags, ...) {
  const bool is_nameless = (flags & O_TMPFILE) == O_TMPFILE;
  va_list rest;
  va_start(rest, flags);
  const mode_t mode = is_nameless || (flags & O_CREAT) != 0 ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  if (is_nameless && is_asked("nfs")) {
    errno = EOPNOTSUPP;
    return -1;
  }
  return (int)syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
