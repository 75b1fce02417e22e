#include "gil.hpp"

#include <chrono>
#include <thread>

namespace gpudibs::python {
namespace {

/// This thread's Python state while the GIL is released. PyGILState_Ensure could look the state up, but it
/// crashes once the interpreter has shut down.
thread_local PyThreadState* released_state = nullptr;

void release_gil() {
  released_state = PyEval_SaveThread();
}

// Not inlined: in a noexcept caller, pthread_exit's unwinding could go straight to std::terminate, without
// running the ThreadExitGuard's destructor.
[[gnu::noinline]] void take_gil() {
  ThreadExitGuard guard;
  PyEval_RestoreThread(released_state);
  guard.dismiss();
}

}  // namespace

ThreadExitGuard::~ThreadExitGuard() {
  // If neither `dismiss` nor a C++ exception explains this call, pthread_exit is unwinding the stack.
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
