#include "platform/thread.hpp"

#include "gpudibs/errors.hpp"
#include "platform/fork_guard.hpp"
#include "platform/windows/native.hpp"

namespace gpudibs::platform {

std::thread start_thread(std::function<void()> body) {
  try {
    return std::thread(std::move(body));
  } catch (const std::system_error& error) {
    throw Error(std::string("can't start a thread: ") + error.what());
  }
}

ThreadKey make_thread_key() {
  const DWORD key = ::TlsAlloc();
  if (key == TLS_OUT_OF_INDEXES) throw Error("this process has no thread-specific key left");
  return ThreadKey{key};
}

std::uint64_t thread_value(ThreadKey key) {
  return std::bit_cast<std::uint64_t>(::TlsGetValue(static_cast<DWORD>(key)));
}

void set_thread_value(ThreadKey key, std::uint64_t value) {
  ::TlsSetValue(static_cast<DWORD>(key), std::bit_cast<void*>(value));
}

// Windows has no fork, so a guard does nothing.
ForkGuard::ForkGuard(bool /*joins*/) : counted_(false) {}

ForkGuard::~ForkGuard() {
  release();
}

void ForkGuard::release() {
  counted_ = false;
}

}  // namespace gpudibs::platform
