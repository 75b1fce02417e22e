#include "os/watchdog.hpp"

#include <pthread.h>

#include <condition_variable>
#include <csignal>
#include <exception>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <system_error>
#include <utility>

#include "gpudibs/errors.hpp"
#include "os/per_process.hpp"

namespace gpudibs::os {
namespace {

/// One worker's progress. The worker's reference keeps it alive until its last step has returned.
struct Shift {
  std::function<Publish(std::size_t)> run;
  std::mutex mutex;
  std::condition_variable ended;
  const Steps* steps = nullptr;  // null once the caller has left
  std::size_t step = 0;
  bool finished = false;
  std::exception_ptr failure;
};

/// The workers that were left behind, by what they wait for.
class StuckWorkers {
 public:
  void add(std::string awaited, std::weak_ptr<Shift> shift) {
    const std::scoped_lock lock(mutex_);
    workers_.emplace(std::move(awaited), std::move(shift));
  }

  bool wait_for_same(const Steps& steps, std::size_t step) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(workers_, [](const auto& worker) { return worker.second.expired(); });
    return !workers_.empty() && workers_.contains(steps.describe(step));
  }

 private:
  std::mutex mutex_;
  std::multimap<std::string, std::weak_ptr<Shift>> workers_;
};

void work(Shift& shift, StuckWorkers& stuck) {
  std::unique_lock lock(shift.mutex);
  try {
    for (; shift.steps != nullptr && shift.step < shift.steps->count(); ++shift.step) {
      const std::size_t step = shift.step;
      if (stuck.wait_for_same(*shift.steps, step)) {
        shift.steps->abandoned(step);
        continue;
      }
      lock.unlock();
      const Publish publish = shift.run(step);
      lock.lock();
      if (shift.steps == nullptr) return;
      publish();
    }
  } catch (...) {
    if (!lock) lock.lock();
    shift.failure = std::current_exception();
  }
  shift.finished = true;
  lock.unlock();
  shift.ended.notify_one();
}

/// Waits until the worker finishes or overruns. Returns with the lock held.
void watch(Shift& shift, std::unique_lock<std::mutex>& lock, Deadline& deadline) {
  std::optional<std::size_t> timed_step;
  Deadline step_deadline = deadline;
  while (!shift.finished) {
    if (std::exchange(timed_step, shift.step) != shift.step)
      step_deadline = deadline.within(shift.steps->allowance(shift.step));
    if (shift.ended.wait_until(lock, step_deadline.next_look(), [&] { return shift.finished; })) return;
    if (deadline.passed() || (step_deadline.passed() && shift.step == timed_step)) return;
    const std::string awaited = shift.steps->describe(shift.step);
    lock.unlock();  // a slow callback must not hold the worker up, or it would pass for hung
    deadline.tick(awaited);
    lock.lock();
  }
}

}  // namespace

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
    throw Error("can't start a thread: " + failure + ". Check `ulimit -u` and `ulimit -v`");
  return thread;
}

// The worker is joined, not kept: a process with an idle thread can't fork without a warning from Python.
void run_watched(const Steps& steps, Deadline& deadline) {
  auto& stuck = per_process<StuckWorkers>();
  for (std::size_t step = 0; step < steps.count() && !deadline.passed(); ++step) {
    const auto shift = std::make_shared<Shift>();
    shift->run = steps.run;
    shift->steps = &steps;
    shift->step = step;
    std::thread worker = start_thread([shift, &stuck] { work(*shift, stuck); });

    std::unique_lock lock(shift->mutex);
    std::exception_ptr interruption;
    try {
      watch(*shift, lock, deadline);
    } catch (...) {
      interruption = std::current_exception();
      if (!lock) lock.lock();
    }
    shift->steps = nullptr;
    step = shift->step;
    const bool finished = shift->finished;
    lock.unlock();

    finished ? worker.join() : worker.detach();
    if (interruption) std::rethrow_exception(interruption);
    if (finished && shift->failure) std::rethrow_exception(shift->failure);
    if (finished) return;
    stuck.add(steps.describe(step), shift);
    steps.abandoned(step);
  }
}

}  // namespace gpudibs::os
