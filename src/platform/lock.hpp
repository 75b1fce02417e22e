#pragma once

#include <cstdint>
#include <system_error>

#include "platform/file.hpp"

// Two kinds of lock, which do not see each other. Both belong to an open file and not to a process: they pass
// through fork and exec, and the kernel drops them when the last copy of the file is closed.
namespace gpudibs::platform {

enum class Lock : std::uint8_t { exclusive, shared, none };

/// Sets an open file description lock, without waiting. Only those who may write a file can lock it
/// exclusively, so nobody else can make a dead record look alive.
[[nodiscard]] std::error_code set_record_lock(const File& file, Lock lock);

/// Whether another open file holds an exclusive record lock.
bool is_record_locked(const File& file);

/// Sets a lock as flock(2) does, which any reader may do, without waiting.
[[nodiscard]] std::error_code set_flock(const File& file, Lock lock);

/// Whether a lock was refused because another file holds it.
inline bool is_lock_busy(std::error_code error) {
  return error == std::errc::resource_unavailable_try_again || error == std::errc::permission_denied;
}

}  // namespace gpudibs::platform
