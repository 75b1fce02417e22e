#pragma once

#include <cstdint>
#include <functional>
#include <thread>

namespace gpudibs::platform {

/// Starts a thread with all signals blocked, so it never takes one meant for the host program. Throws Error.
std::thread start_thread(std::function<void()> body);

/// The key of a thread-local number. Unlike a `thread_local` variable, it can be shared between binaries.
enum class ThreadKey : std::uintptr_t {};

ThreadKey make_thread_key();

/// The calling thread's number for `key`; 0 until it is set.
std::uint64_t thread_value(ThreadKey key);
void set_thread_value(ThreadKey key, std::uint64_t value);

}  // namespace gpudibs::platform
