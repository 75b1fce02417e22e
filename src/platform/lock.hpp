#pragma once

#include <cstdint>
#include <optional>
#include <system_error>

#include "platform/file.hpp"

// Two independent kinds of file lock: open file description (OFD) locks and flock(2). Both belong to an open
// file and not to a process: they survive fork and exec, and the kernel drops them when the last copy of the
// file is closed.
namespace gpudibs::platform {

enum class Lock : std::uint8_t { exclusive, shared, none };

/// Sets an open file description (OFD) lock, without waiting. A claim counts as alive while its file is
/// locked exclusively. That needs write access, so another user can't make a dead claim look alive.
[[nodiscard]] std::error_code set_record_lock(const File& file, Lock lock);

/// Whether another open file holds an exclusive lock from `set_record_lock` on this file.
bool is_record_locked(const File& file);

struct ByteRange {
  std::uint64_t start = 0;
  std::uint64_t length = 0;
};

/// As `set_record_lock`, for a part of a file. A folder can take shared locks, at any offset below 2^63.
[[nodiscard]] std::error_code set_range_lock(const File& file, ByteRange range, Lock lock);

/// Finds a shared or exclusive lock that another open file holds within `range`, and returns the part of
/// `range` that it covers. Nothing if there is no such lock.
std::optional<ByteRange> find_range_lock(const File& file, ByteRange range);

/// Sets a flock(2) lock, without waiting. Read access to the file is enough.
[[nodiscard]] std::error_code set_flock(const File& file, Lock lock);

/// Whether `error` means that a lock was refused because somebody else holds it.
inline bool is_lock_busy(std::error_code error) {
  return error == std::errc::resource_unavailable_try_again || error == std::errc::permission_denied;
}

}  // namespace gpudibs::platform
