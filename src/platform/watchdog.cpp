#include "platform/watchdog.hpp"

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <utility>

#include "platform/fork_guard.hpp"
#include "platform/per_process.hpp"
#include "platform/thread.hpp"

namespace gpudibs::platform {
namespace {

using Tasks = std::list<std::shared_ptr<Task>>;

/// The state that `run_watched` shares with its worker threads. An abandoned worker keeps it alive.
struct Progress {
  std::mutex mutex;
  std::condition_variable ended;
  Tasks waiting;
  Tasks running;
  std::vector<Publish> results;
  std::set<ForkGuard*> guards;  // one for each running worker

  [[nodiscard]] bool finished() const { return waiting.empty() && running.empty(); }
};

/// The tasks that missed their deadline and have still not returned.
class StuckTasks {
 public:
  void add(const std::shared_ptr<Task>& task) {
    const std::scoped_lock lock(mutex_);
    tasks_.emplace(task->awaited, task);
  }

  bool contains(const std::string& awaited) {
    const std::scoped_lock lock(mutex_);
    forget_returned();
    return tasks_.contains(awaited);
  }

  bool empty() {
    const std::scoped_lock lock(mutex_);
    forget_returned();
    return tasks_.empty();
  }

 private:
  void forget_returned() {
    std::erase_if(tasks_, [](const auto& task) { return task.second.expired(); });
  }

  std::mutex mutex_;
  std::multimap<std::string, std::weak_ptr<Task>> tasks_;
};

/// Runs a task. Its captures are destroyed here too, on the worker, since their destructors can also block.
Publish result_of(Task& task) {
  try {
    return std::exchange(task.run, nullptr)();
  } catch (...) {
    return [failure = std::current_exception()] { std::rethrow_exception(failure); };
  }
}

void work(Progress& progress) {
  std::unique_lock lock(progress.mutex);
  // Beside a running worker, the lock keeps that worker's guard alive. The first worker may have to wait for
  // a fork, which it must not do under the lock.
  const bool joins = !progress.guards.empty() && !progress.waiting.empty();
  if (!joins) lock.unlock();
  ForkGuard guard(joins);  // a task may hold a driver's lock, which a forked child must not inherit
  if (!joins) lock.lock();
  progress.guards.insert(&guard);
  while (!progress.waiting.empty()) {
    const auto task = progress.waiting.begin();
    progress.running.splice(progress.running.end(), progress.waiting, task);
    lock.unlock();
    Publish result = result_of(**task);
    lock.lock();
    progress.running.erase(task);
    progress.results.push_back(std::move(result));
  }
  progress.guards.erase(&guard);
  lock.unlock();
  progress.ended.notify_one();
}

/// The threads of one `run_watched` call. They are not pooled for later calls, since Python warns of a fork
/// in a process that has threads.
class Workers {
 public:
  explicit Workers(Tasks tasks) { progress_->waiting = std::move(tasks); }
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;

  ~Workers() {
    std::unique_lock lock(progress_->mutex);
    const bool finished = progress_->finished();
    const Tasks never_started = std::exchange(progress_->waiting, {});
    if (!finished) std::ranges::for_each(progress_->guards, &ForkGuard::release);
    lock.unlock();
    for (std::thread& thread : threads_) finished ? thread.join() : thread.detach();
  }

  /// Runs the tasks, and returns the results of those that finish before the deadline.
  std::vector<Publish> run(Deadline& deadline) {
    add_thread();
    Deadline patience = deadline.within(std::min(Seconds(1), deadline.allowance() / 4));
    if (!wait(patience)) {
      for (std::size_t left = count_waiting(); left > 0; --left) add_thread();
      wait(deadline);
    }
    const std::scoped_lock lock(progress_->mutex);
    for (const std::shared_ptr<Task>& task : progress_->running) per_process<StuckTasks>().add(task);
    return std::exchange(progress_->results, {});
  }

 private:
  void add_thread() {
    threads_.push_back(start_thread([progress = progress_] { work(*progress); }));
  }

  std::size_t count_waiting() {
    const std::scoped_lock lock(progress_->mutex);
    return progress_->waiting.size();
  }

  /// Waits for the tasks until the deadline. Returns true if every task has returned.
  bool wait(Deadline& deadline) {
    Progress& progress = *progress_;
    while (true) {
      std::unique_lock lock(progress.mutex);
      if (progress.ended.wait_until(lock, deadline.next_check(), [&] { return progress.finished(); }))
        return true;
      if (progress.guards.empty()) {
        deadline.skip();  // no task has begun, as when the worker waits for another thread's fork
      } else if (deadline.passed()) {
        return false;
      }
      const std::string awaited =
          (progress.running.empty() ? progress.waiting : progress.running).front()->awaited;
      lock.unlock();  // a slow callback must not block the workers, or they would seem hung
      deadline.tick(awaited);
    }
  }

  std::shared_ptr<Progress> progress_ = std::make_shared<Progress>();
  std::vector<std::thread> threads_;
};

}  // namespace

bool has_stuck_tasks() {
  return !per_process<StuckTasks>().empty();
}

void run_watched(std::vector<Task> tasks, Deadline deadline) {
  Tasks fresh;
  for (Task& task : tasks) {
    if (!per_process<StuckTasks>().contains(task.awaited))
      fresh.push_back(std::make_shared<Task>(std::move(task)));
  }
  if (fresh.empty()) return;
  const std::vector<Publish> results = Workers(std::move(fresh)).run(deadline);
  for (const Publish& publish : results) publish();
}

}  // namespace gpudibs::platform
