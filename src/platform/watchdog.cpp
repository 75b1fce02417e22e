#include "platform/watchdog.hpp"

#include <condition_variable>
#include <exception>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include "platform/fork_guard.hpp"
#include "platform/per_process.hpp"
#include "platform/thread.hpp"

namespace gpudibs::platform {
namespace {

/// One worker's progress. The worker's reference keeps it alive until its last step has returned.
struct WorkerState {
  std::function<Publish(std::size_t)> run;
  std::mutex mutex;
  std::condition_variable ended;
  const Steps* steps = nullptr;  // null once the caller has left
  ForkGuard* guard = nullptr;    // the worker's, until it has finished
  std::size_t step = 0;
  bool finished = false;
  std::exception_ptr failure;
};

/// The workers that were left behind, by what they wait for.
class StuckWorkers {
 public:
  void add(std::string awaited, std::weak_ptr<WorkerState> state) {
    const std::scoped_lock lock(mutex_);
    workers_.emplace(std::move(awaited), std::move(state));
  }

  bool is_stuck_on(const Steps& steps, std::size_t step) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(workers_, [](const auto& worker) { return worker.second.expired(); });
    return !workers_.empty() && workers_.contains(steps.describe(step));
  }

 private:
  std::mutex mutex_;
  std::multimap<std::string, std::weak_ptr<WorkerState>> workers_;
};

void work(WorkerState& state, StuckWorkers& stuck) {
  ForkGuard guard;  // drivers have locks of their own
  std::unique_lock lock(state.mutex);
  state.guard = &guard;
  try {
    for (; state.steps != nullptr && state.step < state.steps->count(); ++state.step) {
      const std::size_t step = state.step;
      if (stuck.is_stuck_on(*state.steps, step)) {
        state.steps->abandoned(step);
        continue;
      }
      lock.unlock();
      const Publish publish = state.run(step);
      lock.lock();
      if (state.steps == nullptr) return;
      publish();
    }
  } catch (...) {
    if (!lock) lock.lock();
    state.failure = std::current_exception();
  }
  state.finished = true;
  lock.unlock();
  state.ended.notify_one();
}

/// Waits until the worker finishes or overruns. Returns with the lock held.
void watch(WorkerState& state, std::unique_lock<std::mutex>& lock, Deadline& deadline) {
  std::optional<std::size_t> timed_step;
  Deadline step_deadline = deadline;
  while (!state.finished) {
    if (std::exchange(timed_step, state.step) != state.step)
      step_deadline = deadline.within(state.steps->allowance(state.step));
    if (state.ended.wait_until(lock, step_deadline.next_check(), [&] { return state.finished; })) return;
    if (deadline.passed() || (step_deadline.passed() && state.step == timed_step)) return;
    const std::string awaited = state.steps->describe(state.step);
    lock.unlock();  // a slow callback must not hold the worker up, or it would pass for hung
    deadline.tick(awaited);
    lock.lock();
  }
}

}  // namespace

// The worker is joined, not kept: a process with an idle thread can't fork without a warning from Python.
void run_watched(const Steps& steps, Deadline& deadline) {
  auto& stuck = per_process<StuckWorkers>();
  for (std::size_t step = 0; step < steps.count() && !deadline.passed(); ++step) {
    const auto state = std::make_shared<WorkerState>();
    state->run = steps.run;
    state->steps = &steps;
    state->step = step;
    std::thread worker = start_thread([state, &stuck] { work(*state, stuck); });

    std::unique_lock lock(state->mutex);
    std::exception_ptr interruption;
    try {
      watch(*state, lock, deadline);
    } catch (...) {
      interruption = std::current_exception();
      if (!lock) lock.lock();
    }
    state->steps = nullptr;
    step = state->step;
    const bool finished = state->finished;
    if (!finished && state->guard != nullptr) state->guard->release();
    lock.unlock();

    finished ? worker.join() : worker.detach();
    if (interruption) std::rethrow_exception(interruption);
    if (finished && state->failure) std::rethrow_exception(state->failure);
    if (finished) return;
    stuck.add(steps.describe(step), state);
    steps.abandoned(step);
  }
}

}  // namespace gpudibs::platform
