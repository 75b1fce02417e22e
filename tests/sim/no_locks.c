// A library to preload, which disables record locks, to show that the contention test fails without them.

#define _GNU_SOURCE  // NOLINT: the C library's own switch
#include <linux/fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

int fcntl(int descriptor, int command, void* argument) {
  if (command == F_OFD_SETLK) return ((struct flock*)argument)->l_type == F_RDLCK ? -1 : 0;
  return (int)syscall(SYS_fcntl, descriptor, command, argument);
}
