#include "gil.hpp"

#include <chrono>
#include <thread>

namespace gpudibs::python {
namespace {

/// Kept here because PyGILState_Ensure, which would look it up, crashes once the interpreter has gone.
thread_local PyThreadState* released_state = nullptr;

void release_gil() {
  released_state = PyEval_SaveThread();
}

// Inlined into a noexcept caller, the guard's destructor could be skipped in favour of std::terminate.
[[gnu::noinline]] void take_gil() {
  ThreadExitGuard guard;
  PyEval_RestoreThread(released_state);
  guard.dismiss();
}

}  // namespace

ThreadExitGuard::~ThreadExitGuard() {
  // pthread_exit unwinds without a C++ exception.
  if (dismissed_ || std::uncaught_exceptions() > exceptions_) return;
  while (true) std::this_thread::sleep_for(std::chrono::hours(1));
}

GilRelease::GilRelease() {
  release_gil();
}

GilRelease::~GilRelease() {
  take_gil();
}

GilReacquire::GilReacquire() {
  take_gil();
}

GilReacquire::~GilReacquire() {
  release_gil();
}

}  // namespace gpudibs::python
