#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "gpudibs/units.hpp"

namespace gpudibs::supervisor {

/// Runs the periodic upkeep of the claims that end with this process, on a thread that exists only while
/// there is a chore. A shared_ptr must own the Keeper, and a forked child must not use its parent's.
class Keeper : public std::enable_shared_from_this<Keeper> {
 public:
  /// A function to call at least twice a second. It returns how soon it must be called again.
  using Chore = std::shared_ptr<const std::function<Seconds()>>;

  /// Throws Error if the thread can't be started.
  void add(Chore chore);
  /// Removes a chore. It may still be called once more, unless it was the only one. A chore may remove
  /// itself.
  void remove(const Chore& chore);

 private:
  void run();

  std::mutex mutex_;
  std::condition_variable ended_;
  std::vector<Chore> chores_;
  std::thread thread_;
};

}  // namespace gpudibs::supervisor
