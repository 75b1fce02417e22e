#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "gpudibs/units.hpp"

namespace gpudibs::supervisor {

/// A thread that does what a supervisor would for claims that end with this process. It exists only while it
/// has a chore. It must be owned by a shared_ptr, and a forked child must not use its parent's.
class Keeper : public std::enable_shared_from_this<Keeper> {
 public:
  /// Called at least twice a second. It returns how soon it must be called again.
  using Chore = std::shared_ptr<const std::function<Seconds()>>;

  /// Throws Error.
  void add(Chore chore);
  /// It may still be called once more, unless it was the last. A chore may remove itself.
  void remove(const Chore& chore);

 private:
  void run();

  std::mutex mutex_;
  std::condition_variable ended_;
  std::vector<Chore> chores_;
  std::thread thread_;
};

}  // namespace gpudibs::supervisor
