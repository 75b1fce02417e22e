// A library to preload, which disables record locks, to show that the contention test fails without them.
// With SIM_ONLY_FOLDERS it disables only the locks on parts of a folder, which are the witnesses.

#define _GNU_SOURCE  // NOLINT: the C library's own switch
#include <linux/fcntl.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

int fcntl(int descriptor, int command, void* argument) {
  const struct flock* lock = argument;
  if (command == F_OFD_SETLK && (lock->l_len != 0 || !getenv("SIM_ONLY_FOLDERS")))
    return lock->l_type == F_RDLCK ? -1 : 0;
  return (int)syscall(SYS_fcntl, descriptor, command, argument);
}
