#include "platform/fork_guard.hpp"

#include <pthread.h>

#include <atomic>
#include <thread>

#include "platform/deadline.hpp"

// ForkGuard uses counters and polling, since a forked child could inherit a mutex in the locked state.
namespace gpudibs::platform {
namespace {

constexpr Seconds fork_timeout{5};
constexpr std::chrono::microseconds poll_period{100};

constinit std::atomic<int> guarded_threads = 0;
constinit std::atomic<int> pending_forks = 0;
// When a fork stops waiting for ForkGuards: `fork_timeout` after the newest guard was made.
// NOLINTNEXTLINE(bugprone-throwing-static-initialization): it is constant
constinit std::atomic<Instant> forks_wait_until{Instant()};
constinit thread_local int own_guards = 0;

void before_fork() {
  ++pending_forks;
  // A thread that holds a ForkGuard does not wait: a driver may fork inside a guarded call, and the thread
  // would then be waiting for its own guard.
  while (own_guards == 0 && guarded_threads > 0 && SteadyClock::now() < forks_wait_until.load())
    std::this_thread::sleep_for(poll_period);
}

void in_parent() {
  --pending_forks;
}

void in_child() {
  pending_forks = 0;
  guarded_threads = own_guards > 0 ? 1 : 0;
}

[[maybe_unused]] const int registered = ::pthread_atfork(before_fork, in_parent, in_child);

}  // namespace

ForkGuard::ForkGuard(bool joins) : counted_(own_guards++ == 0) {
  if (!counted_) return;
  while (true) {
    forks_wait_until = after(fork_timeout);
    ++guarded_threads;
    if (joins || pending_forks == 0) return;
    --guarded_threads;
    while (pending_forks > 0) std::this_thread::sleep_for(poll_period);
  }
}

ForkGuard::~ForkGuard() {
  --own_guards;
  release();
}

void ForkGuard::release() {
  if (counted_.exchange(false)) --guarded_threads;
}

}  // namespace gpudibs::platform
