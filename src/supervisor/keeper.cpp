#include "supervisor/keeper.hpp"

#include <algorithm>

#include "platform/thread.hpp"

namespace gpudibs::supervisor {

void Keeper::add(Chore chore) {
  const std::scoped_lock lock(mutex_);
  if (chores_.empty()) thread_ = platform::start_thread([keeper = shared_from_this()] { keeper->run(); });
  chores_.push_back(std::move(chore));
}

void Keeper::remove(const Chore& chore) {
  std::unique_lock lock(mutex_);
  if (std::erase(chores_, chore) == 0 || !chores_.empty()) return;
  std::thread thread = std::move(thread_);
  lock.unlock();
  ended_.notify_all();
  if (thread.get_id() == std::this_thread::get_id()) {
    thread.detach();
  } else {
    thread.join();
  }
}

void Keeper::run() {
  const auto is_dismissed = [&] { return thread_.get_id() != std::this_thread::get_id(); };
  std::unique_lock lock(mutex_);
  while (!is_dismissed()) {
    const std::vector<Chore> chores = chores_;
    lock.unlock();
    Seconds pause(0.5);
    for (const Chore& chore : chores) pause = std::min(pause, (*chore)());
    lock.lock();
    ended_.wait_for(lock, pause, is_dismissed);
  }
}

}  // namespace gpudibs::supervisor
