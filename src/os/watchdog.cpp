#include "os/watchdog.hpp"

#include <pthread.h>

#include <condition_variable>
#include <csignal>
#include <exception>
#include <mutex>
#include <system_error>
#include <utility>

#include "gpudibs/errors.hpp"

namespace gpudibs::os {
namespace {

/// One worker's progress. The worker's reference keeps it alive, which makes it the StuckCall.
struct Shift {
  std::function<Publish(std::size_t)> run;
  std::mutex mutex;
  std::condition_variable ended;
  const Steps* steps = nullptr;  // null once the caller has left
  std::size_t step = 0;
  Instant step_end;
  bool finished = false;
  std::exception_ptr failure;
};

void work(Shift& shift) {
  std::unique_lock lock(shift.mutex);
  try {
    while (shift.steps != nullptr && shift.step < shift.steps->count()) {
      const std::size_t step = shift.step;
      shift.step_end = after(shift.steps->allowance(step));
      lock.unlock();
      const Publish publish = shift.run(step);
      lock.lock();
      if (shift.steps == nullptr) return;
      publish();
      ++shift.step;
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
  while (!shift.ended.wait_until(lock,
                                 std::min({shift.step_end, deadline.end(), after(Deadline::tick_period)}),
                                 [&] { return shift.finished; })) {
    if (deadline.passed() || Clock::now() >= shift.step_end) return;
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
  for (std::size_t step = 0; step < steps.count() && !deadline.passed(); ++step) {
    const auto shift = std::make_shared<Shift>();
    shift->run = steps.run;
    shift->steps = &steps;
    shift->step = step;
    shift->step_end = after(steps.allowance(step));
    std::thread worker = start_thread([shift] { work(*shift); });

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
    steps.abandoned(step, shift);
  }
}

}  // namespace gpudibs::os
