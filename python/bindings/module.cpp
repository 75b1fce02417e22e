#include <array>

#include "base/strings.hpp"
#include "base/transformed.hpp"
#include "bindings.hpp"
#include "gpudibs/build_features.hpp"
#include "platform/python.hpp"

GPUDIBS_EMBED_FEATURES();

namespace gpudibs::python {
namespace {

template <class Exception>
nb::handle add_error(nb::module_& module, const char* name, const nb::tuple& bases, const char* doc) {
  const std::string qualified = std::string("gpudibs.") + name;
  PyObject* type = PyErr_NewExceptionWithDoc(qualified.c_str(), doc, bases.ptr(), nullptr);
  if (type == nullptr) throw nb::python_error();
  module.attr(name) = nb::handle(type);
  nb::register_exception_translator(
      [](const std::exception_ptr& thrown, void* python_type) {
        try {
          std::rethrow_exception(thrown);
        } catch (const Exception& error) {
          const nb::object raised = to_python(error, static_cast<PyObject*>(python_type));
          PyErr_SetObject(static_cast<PyObject*>(python_type), raised.ptr());
        }
      },
      type);
  return type;
}

void bind_errors(nb::module_& module) {
  const nb::handle base = add_error<Error>(
      module, "Error", nb::make_tuple(nb::handle(PyExc_Exception)),
      "The base of gpudibs's errors. `cause` is what failed, and `remedy` the next step or None.");
  base.attr("cause") = "";
  base.attr("remedy") = nb::none();
  const auto also = [&](PyObject* standard) { return nb::make_tuple(base, nb::handle(standard)); };
  add_error<InputError>(module, "InputError", also(PyExc_ValueError), "A bad argument, variable or file.");
  add_error<DriverError>(module, "DriverError", also(PyExc_RuntimeError),
                         "A GPU driver is installed but does not work.");
  add_error<NoDeviceError>(module, "NoDeviceError", also(PyExc_RuntimeError), "No device meets the request.");
  add_error<WaitTimeout>(module, "WaitTimeout", also(PyExc_TimeoutError), "A claim was not granted in time.");
}

/// The classes of warnings, by Shortfall. The first is the base of the others. They are never released.
std::array<nb::handle, 4> warning_classes;

void bind_warnings(nb::module_& module) {
  const auto add = [&](Shortfall shortfall, const char* name, const char* doc) {
    PyObject* base = shortfall == Shortfall::none ? PyExc_UserWarning : warning_classes.front().ptr();
    const nb::handle type =
        PyErr_NewExceptionWithDoc((std::string("gpudibs.") + name).c_str(), doc, base, nullptr);
    if (!type.is_valid()) throw nb::python_error();
    module.attr(name) = warning_classes.at(static_cast<std::size_t>(shortfall)) = type;
  };
  add(Shortfall::none, "DeviceWarning", "The base of gpudibs's warnings.");
  add(Shortfall::no_device, "NoDeviceWarning", "There is no suitable GPU, or there are too few.");
  add(Shortfall::driver, "DriverWarning", "A GPU driver is installed but does not work.");
  add(Shortfall::framework, "FrameworkWarning", "There is a GPU, but the framework can't compute on it.");
}

}  // namespace

Options interruptible() {
  const auto check_signals = [] {
    const GilReacquire held;
    if (guarded(PyErr_CheckSignals) != 0) throw nb::python_error();
  };
  const auto log_wait = [](const std::string& message) {
    const GilReacquire held;
    call_python(load_own_module("_log").attr("log_wait"), to_python(message));
  };
  return {.on_tick = check_signals, .on_long_wait = log_wait};
}

std::vector<std::string> python_path() {
  const nb::object encode = import_module("os").attr("fsencode");
  std::vector<std::string> folders;
  for (const nb::handle entry : import_module("sys").attr("path")) {
    const std::string folder = to_path(nb::borrow<nb::bytes>(call_python(encode, entry)));
    folders.push_back(folder.empty() ? "." : folder);
  }
  return folders;
}

std::optional<std::string> own_python() {
  const nb::object executable = import_module("sys").attr("executable");
  const std::string path = executable.is_none() ? "" : to_text(executable);
  return platform::is_python_program(path) ? std::optional(path) : std::nullopt;
}

nb::list to_warnings(const std::vector<std::string>& messages, Shortfall shortfall) {
  nb::list warnings;
  for (const std::string& message : messages) {
    const auto lines = transformed(text::words(message, "\n"),
                                   [](std::string_view one) { return std::string(text::trim(one)); });
    const Shortfall kind = &message == &messages.back() ? shortfall : Shortfall::none;
    warnings.append(
        call_python(warning_classes.at(static_cast<std::size_t>(kind)), to_python(text::join(lines, "; "))));
  }
  return warnings;
}

void warn(const std::vector<std::string>& messages, Shortfall shortfall) {
  for (const nb::handle warning : to_warnings(messages, shortfall))
    call_python(import_module("warnings").attr("warn"), warning, nb::none(), 2);
}

}  // namespace gpudibs::python

NB_MODULE(_core, module) {  // NOLINT: the macro's own code
  using namespace gpudibs::python;
  nb::set_leak_warnings(false);  // the library never prints
  module.attr("__version__") = gpudibs::version;
  bind_errors(module);
  bind_warnings(module);
  bind_values(module);
  bind_machine(module);
  bind_request(module);
  bind_pick(module);
  bind_policy(module);
  bind_claim(module);
  bind_background(module);
  bind_executor(module);
  bind_runtime(module);
  bind_diagnose(module);
  bind_build(module);
}
