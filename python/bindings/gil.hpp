#pragma once

// Releasing and retaking the GIL, in a way that is safe while the interpreter exits.
//
// Before 3.14, CPython ends a daemon thread that asks for the GIL during the exit with pthread_exit. With
// glibc that unwinds the stack: destructors would free Python objects without the GIL, and the first noexcept
// frame would abort the process. So the thread is put to sleep until the process ends, as 3.14 does itself.
//
// Any Python code can give up the GIL and ask for it again. Run it through `guarded` or `call_python`, and do
// not use nanobind's gil_scoped_release or gil_scoped_acquire.

#include <nanobind/nanobind.h>

#include <exception>

namespace gpudibs::python {

/// Stops pthread_exit from unwinding past this scope: in that case the destructor sleeps for ever.
class ThreadExitGuard {
 public:
  ThreadExitGuard() = default;
  ThreadExitGuard(const ThreadExitGuard&) = delete;
  ThreadExitGuard& operator=(const ThreadExitGuard&) = delete;
  ~ThreadExitGuard();

  /// Call this before leaving the scope normally, or the destructor will sleep for ever.
  void dismiss() { dismissed_ = true; }

 private:
  bool dismissed_ = false;
  int exceptions_ = std::uncaught_exceptions();
};

/// Returns `step()`, which may run Python code, under a ThreadExitGuard. The step should own no Python
/// object, since its locals are destroyed before the guard can stop the unwinding.
template <class Step>
auto guarded(const Step& step) {
  ThreadExitGuard guard;
  auto result = step();  // NOLINT(misc-const-correctness): it is moved out
  guard.dismiss();
  return result;
}

template <class... Arguments>
nanobind::object call_python(nanobind::handle function, const Arguments&... arguments) {
  return guarded([&] { return function(arguments...); });
}

inline nanobind::module_ import_module(const char* name) {
  return guarded([&] { return nanobind::module_::import_(name); });
}

/// Imports one of the gpudibs package's own modules, which are loaded on first use.
inline nanobind::object load_own_module(const char* name) {
  return call_python(import_module("gpudibs").attr("_load"), name);
}

inline nanobind::list to_list(nanobind::handle iterable) {
  return guarded([&] { return nanobind::list(iterable); });
}

/// Releases the GIL for its lifetime.
class GilRelease {
 public:
  GilRelease();
  GilRelease(const GilRelease&) = delete;
  GilRelease& operator=(const GilRelease&) = delete;
  ~GilRelease();
};

/// Takes the GIL back for its lifetime, in a callback. A GilRelease must be alive on the same thread.
class GilReacquire {
 public:
  GilReacquire();
  GilReacquire(const GilReacquire&) = delete;
  GilReacquire& operator=(const GilReacquire&) = delete;
  ~GilReacquire();
};

}  // namespace gpudibs::python
