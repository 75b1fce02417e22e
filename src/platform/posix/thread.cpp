#include "platform/thread.hpp"

#include <pthread.h>

#include <bit>
#include <csignal>
#include <system_error>

#include "gpudibs/errors.hpp"

namespace gpudibs::platform {

std::thread start_thread(std::function<void()> body) {
  sigset_t all;
  sigset_t previous;
  sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &previous);
  std::thread thread;
  std::string failure;
  try {
    thread = std::thread(std::move(body));
  } catch (const std::system_error& error) {
    failure = error.what();
  }
  ::pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  if (!thread.joinable())
    throw Error("can't start a thread: " + failure, "Check `ulimit -u` and `ulimit -v`");
  return thread;
}

ThreadKey make_thread_key() {
  pthread_key_t key{};
  if (::pthread_key_create(&key, nullptr) != 0) throw Error("this process has no thread-specific key left");
  return ThreadKey{key};
}

std::uint64_t thread_value(ThreadKey key) {
  return std::bit_cast<std::uint64_t>(::pthread_getspecific(static_cast<pthread_key_t>(key)));
}

void set_thread_value(ThreadKey key, std::uint64_t value) {
  ::pthread_setspecific(static_cast<pthread_key_t>(key), std::bit_cast<void*>(value));
}

}  // namespace gpudibs::platform
