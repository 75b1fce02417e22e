#pragma once

#include <atomic>

namespace gpudibs::platform {

/// While one exists, a fork by another thread waits. Hold one around calls into the loader, the C library or
/// a driver that take locks of their own: a child that is forked meanwhile would find those locked for ever.
/// A fork waits five seconds at most, so a hung driver does not stop it. Guards nest.
class ForkGuard {
 public:
  ForkGuard();
  ForkGuard(const ForkGuard&) = delete;
  ForkGuard& operator=(const ForkGuard&) = delete;
  ~ForkGuard();

  /// Stops delaying forks. Another thread calls this when it gives the guard's thread up as hung.
  void release();

 private:
  std::atomic<bool> counted_;  // only a thread's outermost guard is
};

}  // namespace gpudibs::platform
