#include "platform/lock.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <array>

#include "platform/posix/native.hpp"

// Linux has had OFD locks since 3.15, but glibc names their constants only from 2.20.
#if defined(__linux__) && !defined(F_OFD_SETLK)
constexpr int F_OFD_GETLK = 36;
constexpr int F_OFD_SETLK = 37;
#endif

namespace gpudibs::platform {

std::error_code set_record_lock(const File& file, Lock lock) {
  constexpr std::array<short, 3> types{F_WRLCK, F_RDLCK, F_UNLCK};
  struct flock whole{};
  whole.l_type = types.at(static_cast<std::size_t>(lock));
  return error_of(::fcntl(Native::of(file), F_OFD_SETLK, &whole));
}

bool is_record_locked(const File& file) {
  struct flock whole{};
  whole.l_type = F_RDLCK;
  return ::fcntl(Native::of(file), F_OFD_GETLK, &whole) == 0 && whole.l_type != F_UNLCK;
}

std::error_code set_flock(const File& file, Lock lock) {
  constexpr std::array operations{LOCK_EX | LOCK_NB, LOCK_SH | LOCK_NB, LOCK_UN};
  return error_of(::flock(Native::of(file), operations.at(static_cast<std::size_t>(lock))));
}

}  // namespace gpudibs::platform
