#pragma once

#include <atomic>

namespace gpudibs::platform {

/// While a ForkGuard exists, a fork by another thread waits, for five seconds at most. Hold one around calls
/// into the loader, the C library or a driver that take locks of their own: a child forked during such a call
/// would find the lock held for ever. Guards nest.
class ForkGuard {
 public:
  /// Waits for a fork that is pending, unless the caller knows that it `joins` another thread's guard, which
  /// lasts through this call. The fork is waiting for that guard, perhaps for seconds.
  explicit ForkGuard(bool joins = false);
  ForkGuard(const ForkGuard&) = delete;
  ForkGuard& operator=(const ForkGuard&) = delete;
  ~ForkGuard();

  /// Stops delaying forks. Another thread calls this when it abandons the guard's thread as hung.
  void release();

 private:
  std::atomic<bool> counted_;  // whether this guard delays forks; only a thread's outermost one does
};

}  // namespace gpudibs::platform
