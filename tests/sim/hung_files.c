// Preloaded, it makes opening a file under the folder that SIM_HUNG_FOLDER names hang, as sysfs does for a
// GPU in reset.

#define _GNU_SOURCE  // NOLINT: the C library's own switch

#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

int openat(int directory, const char* path, int flags, unsigned mode) {
  const char* folder = getenv("SIM_HUNG_FOLDER");
  while (folder != NULL && strstr(path, folder) != NULL) pause();
  return (int)syscall(SYS_openat, directory, path, flags, mode);
}
