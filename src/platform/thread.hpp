#pragma once

#include <cstdint>
#include <functional>
#include <thread>

namespace gpudibs::platform {

/// A thread with all signals blocked, so that it never takes one meant for the host program. Throws Error.
std::thread start_thread(std::function<void()> body);

/// Names one pointer in each thread. Unlike a `thread_local` variable, it can be shared between binaries.
enum class ThreadKey : std::uintptr_t {};

ThreadKey make_thread_key();

/// Null until it is set.
const void* thread_value(ThreadKey key);
void set_thread_value(ThreadKey key, const void* value);

}  // namespace gpudibs::platform
