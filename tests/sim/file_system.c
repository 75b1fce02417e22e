// A library to preload, which says that every open file is on the file system with the magic number
// SIM_MAGIC.

#include <stdlib.h>

// Only the first member of `struct statfs` is set, which is the magic number.
int fstatfs(int descriptor, long* info) {
  (void)descriptor;
  const char* magic = getenv("SIM_MAGIC");
  *info = magic ? strtol(magic, NULL, 16) : 0;
  return 0;
}
