#include "platform/lock.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <array>

#include "platform/posix/native.hpp"

// Linux has had OFD locks since 3.15, but glibc names their constants only from 2.20.
#if defined(__linux__) && !defined(F_OFD_SETLK)
constexpr int F_OFD_GETLK = 36;
constexpr int F_OFD_SETLK = 37;
#endif

namespace gpudibs::platform {
namespace {

/// A length of 0 means all the rest of the file.
struct flock lock_request(ByteRange range, Lock lock) {
  constexpr std::array<short, 3> types{F_WRLCK, F_RDLCK, F_UNLCK};
  struct flock request{};
  request.l_type = types.at(static_cast<std::size_t>(lock));
  request.l_start = static_cast<off_t>(range.start);
  request.l_len = static_cast<off_t>(range.length);
  return request;
}

}  // namespace

std::error_code set_record_lock(const File& file, Lock lock) {
  return set_range_lock(file, {}, lock);
}

bool is_record_locked(const File& file) {
  struct flock whole = lock_request({}, Lock::shared);
  return ::fcntl(Native::of(file), F_OFD_GETLK, &whole) == 0 && whole.l_type != F_UNLCK;
}

std::error_code set_range_lock(const File& file, ByteRange range, Lock lock) {
  struct flock request = lock_request(range, lock);
  return error_of(::fcntl(Native::of(file), F_OFD_SETLK, &request));
}

std::optional<ByteRange> find_range_lock(const File& file, ByteRange range) {
  struct flock found = lock_request(range, Lock::exclusive);
  if (::fcntl(Native::of(file), F_OFD_GETLK, &found) != 0 || found.l_type == F_UNLCK) return std::nullopt;
  const auto start = static_cast<std::uint64_t>(found.l_start);
  std::uint64_t end = range.start + range.length;
  if (found.l_len != 0) end = std::min(end, start + static_cast<std::uint64_t>(found.l_len));
  range.start = std::max(range.start, start);
  return ByteRange{range.start, end - range.start};
}

std::error_code set_flock(const File& file, Lock lock) {
  constexpr std::array operations{LOCK_EX | LOCK_NB, LOCK_SH | LOCK_NB, LOCK_UN};
  return error_of(::flock(Native::of(file), operations.at(static_cast<std::size_t>(lock))));
}

}  // namespace gpudibs::platform
