// The archive's bin/fabricast. Linked statically, it needs nothing of the system, and starts the program under the
// archive's own loader and libraries.

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

static char* under(const char* root, const char* path) {
  char* whole = NULL;
  return asprintf(&whole, "%s/%s", root, path) < 0 ? NULL : whole;
}

int main(int argc, char** argv) {
  char self[PATH_MAX];
  char root[PATH_MAX];
  // Unlike /proc/self/exe, this is there in any chroot.
  if (realpath((const char*)getauxval(AT_EXECFN), self) == NULL) { // NOLINT(performance-no-int-to-ptr)
    perror("fabricast: cannot find its own folder");
    return 1;
  }
  memcpy(root, self, sizeof root);
  for (int level = 0; level < 2 && strrchr(root, '/') != NULL; ++level) {
    *strrchr(root, '/') = '\0';
  }
  char* const start[] = {under(root, "lib/ld.so"), "--library-path", under(root, "lib"),
                         under(root, "libexec/fabricast")};
  const size_t start_words = sizeof start / sizeof *start;
  char* words[start_words + argc];
  memcpy(words, start, sizeof start);
  memcpy(words + start_words, argv + 1, argc * sizeof *argv);

  setenv("FABRICAST_PROGRAM", self, 1);
  // These would load the system's libraries beside ours, which are of another C library.
  setenv("HWLOC_PLUGINS_PATH", "", 1);
  unsetenv("LD_PRELOAD");
  execv(words[0], words);
  perror("fabricast: cannot start lib/ld.so; keep the archive's folders together");
  return 1;
}
