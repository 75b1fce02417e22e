#pragma once

#include <fcntl.h>

// Locks that belong to an open file, not to a process: they pass through fork and exec, and the kernel drops
// them when the last copy of the descriptor closes. Only those who may write a file can write-lock it.
namespace gpudibs::platform {

/// `type` is F_WRLCK, F_RDLCK or F_UNLCK. It never waits.
inline bool set_lock(int descriptor, short type) {
  struct flock whole{};
  whole.l_type = type;
  return ::fcntl(descriptor, F_OFD_SETLK, &whole) == 0;
}

/// Whether another open file has a write lock.
inline bool is_write_locked(int descriptor) {
  struct flock whole{};
  whole.l_type = F_RDLCK;
  return ::fcntl(descriptor, F_OFD_GETLK, &whole) == 0 && whole.l_type != F_UNLCK;
}

}  // namespace gpudibs::platform
