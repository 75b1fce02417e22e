#pragma once

#include <atomic>

#include "platform/process.hpp"

namespace gpudibs::platform {

/// This process's single instance of T. A forked child gets a new one, so it never meets a mutex that was
/// held at the fork. The instance is never destroyed, so threads may use it while the process exits.
template <class T>
T& per_process() {
  struct Instance {
    int owner;
    const Instance* inherited;  // the parent process's instance, kept reachable for leak checkers
    T value;
  };
  static constinit std::atomic<Instance*> current = nullptr;

  const int self = own_pid();
  Instance* seen = current.load();
  if (seen != nullptr && seen->owner == self) return seen->value;
  auto* fresh = new Instance{self, seen, {}};
  if (current.compare_exchange_strong(seen, fresh)) return fresh->value;
  delete fresh;
  return seen->value;
}

}  // namespace gpudibs::platform
