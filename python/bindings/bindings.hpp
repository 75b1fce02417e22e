#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "base/transformed.hpp"
#include "gil.hpp"
#include "gpudibs/gpudibs.hpp"
#include "values.hpp"

namespace gpudibs::python {

namespace nb = nanobind;

void bind_values(nb::module_& module);
void bind_machine(nb::module_& module);
void bind_request(nb::module_& module);
void bind_pick(nb::module_& module);
void bind_policy(nb::module_& module);
void bind_claim(nb::module_& module);
void bind_background(nb::module_& module);
void bind_executor(const nb::module_& module);
void bind_runtime(nb::module_& module);
void bind_diagnose(nb::module_& module);
void bind_build(nb::module_& module);

/// Lets one argument be None. It is a template only so that `define` can repeat it for each argument.
template <class Argument>
auto may_be_none() {
  return nb::arg().none();
}

/// Adds a function whose arguments are positional. Any of them may be None, which nanobind would otherwise
/// refuse before the function could see it.
template <class Function>
void define(nb::module_& module, const char* name, Function function) {
  const auto add = [&]<class Result, class... Arguments>(Result (*pointer)(Arguments...)) {
    module.def(name, pointer, may_be_none<Arguments>()...);
  };
  add(+function);
}

/// Converts an argument, or raises a TypeError that states `requirement`. nanobind's own refusal would show
/// our private signature, and name no argument.
template <class Value>
Value argument(nb::handle given, const char* requirement) {
  Value value{};
  if (nb::try_cast(given, value)) return value;
  const nb::str shown = guarded([&] { return nb::repr(given); });
  throw nb::type_error(nb::str("{}, not {}").format(requirement, shown).c_str());
}

/// Options that let Ctrl-C interrupt a blocking library call, by running Python's signal handlers as it
/// waits.
Options interruptible();

/// Runs a call that may block, with the GIL released.
template <class Call>
auto blocking(const Call& call) {
  const GilRelease released;
  return call(interruptible());
}

/// The folders of `sys.path`.
std::vector<std::string> python_path();

/// `sys.executable`, unless it names a program that only embeds Python.
std::optional<std::string> own_python();

/// Runs `call` with the GIL released, passing it Options that say where to look for installed Python
/// packages: in the interpreter `python` if one is given, and otherwise in the running interpreter's
/// `sys.path`.
template <class Call>
auto blocking_with_sys_path(const Call& call, const std::optional<std::string>& python = {}) {
  return blocking([&, folders = python_path(), own = own_python()](Options options) {
    options.python = python ? python : own;
    if (!python) options.python_path = folders;
    return call(options);
  });
}

/// A path from the bytes that `os.fsencode` gave.
inline std::string to_path(const nb::bytes& encoded) {
  return {encoded.c_str(), encoded.size()};
}

inline std::optional<std::string> to_path(const std::optional<nb::bytes>& encoded) {
  return encoded ? std::optional(to_path(*encoded)) : std::nullopt;
}

inline std::vector<std::string> to_paths(const std::vector<nb::bytes>& words) {
  return transformed(words, [](const nb::bytes& word) { return to_path(word); });
}

/// `str(value)` as UTF-8. Bytes of a file name that Python could not decode are restored, not refused.
inline std::string to_text(nb::handle value) {
  const nb::str text = guarded([&] { return nb::str(value); });
  return to_path(nb::borrow<nb::bytes>(text.attr("encode")("utf-8", "surrogateescape")));
}

/// Builds a Request from Python keyword arguments, which are named after the command-line options.
Request to_request(const nb::dict& keywords);

std::optional<Seconds> to_duration(nb::handle given, const std::string& name);

/// Removes a keyword and returns its value, or None if it is not there.
nb::object take(const nb::dict& keywords, const char* name);

/// Removes the keywords that match fields of Terms, such as `time_limit`, and returns them as a Terms.
Terms take_terms(const nb::dict& keywords);

/// Removes the keywords that any sweep on this machine takes: its Terms, `jobs`, `retries` and `mem="auto"`.
Sweep take_local_settings(const nb::dict& keywords);

/// Returns a `Terms::on_notice` callback that hands each message to a Python thread, which logs it. The C++
/// thread that calls the callback must not take the GIL, since `Claim::release` waits for that thread.
std::function<void(const std::string&)> notice_logger();

/// A Python warning for each message, on one line. The last has the class that stands for `shortfall`.
nb::list to_warnings(const std::vector<std::string>& messages, Shortfall shortfall);

/// Issues the warnings, attributed to the caller of the package's function.
void warn(const std::vector<std::string>& messages, Shortfall shortfall = Shortfall::none);

/// What `for_` names, or if it is None, the frameworks that are imported.
Workload to_workload(nb::handle given);

/// Runs `call` as `blocking` does, and lets it find the packages of a workload that is not empty.
template <class Call>
auto blocking_for(const Workload& workload, const Call& call) {
  return workload == Workload() ? blocking(call) : blocking_with_sys_path(call);
}

/// A device's name, given as a string, a `torch.device` or the N of `cuda:N`.
std::string to_device_name(nb::handle given);

}  // namespace gpudibs::python
