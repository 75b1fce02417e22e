#include <future>

#include "bindings.hpp"

namespace gpudibs::python {
namespace {

using Listener = std::function<void(const std::string&)>;

/// Wraps a Python function for calls from a thread that has released the GIL. None gives an empty listener.
Listener to_listener(nb::handle function, const std::string& name) {
  if (function.is_none()) return nullptr;
  argument<nb::callable>(function, (name + " must be a function, such as print").c_str());
  return [function](const std::string& message) {
    const GilReacquire held;
    call_python(function, to_python(message));
  };
}

/// If `on_wait` is set, sends the messages about waiting for GPUs to it instead of to Python's `logging`.
void add_listener(Options& options, const Listener& on_wait) {
  options.on_wait = on_wait;
  if (on_wait) options.on_long_wait = nullptr;
}

/// Starts a Python thread, and returns a function that makes that thread call `on_yield`. The C++ thread that
/// watches the claim can't call it directly: it must not take the GIL, since `Claim::release` waits for it.
/// The Python thread ends when the returned function is destroyed.
std::function<void()> to_notifier(nb::handle on_yield) {
  if (on_yield.is_none()) return nullptr;
  argument<nb::callable>(on_yield, "on_yield must be a function");
  const auto called = std::make_shared<std::promise<void>>();
  const nb::object wait = nb::cpp_function([answer = called->get_future().share()] {
    const GilRelease released;
    try {
      answer.get();
    } catch (const std::future_error&) {
      return false;
    }
    return true;
  });
  call_python(load_own_module("_claims").attr("call_after"), wait, on_yield);
  return [called] { called->set_value(); };
}

void release_hold(const std::string& id) {
  blocking([&](const Options& options) { release(id, options); });
}

/// Makes a claim from Python's keywords. `check` is None, or is called often during the wait and may raise.
Claim call_claim(const nb::dict& keywords, bool pin, nb::handle check) {
  const std::optional<Seconds> timeout = to_duration(take(keywords, "timeout"), "timeout");
  const nb::object on_wait = take(keywords, "on_wait");
  const nb::object on_yield = take(keywords, "on_yield");
  const ClaimMode mode{
      argument<std::optional<bool>>(take(keywords, "fallback"), "fallback must be a bool").value_or(false),
      pin};
  Terms terms = take_terms(keywords);
  const Request request = to_request(keywords);
  const Listener tell = to_listener(on_wait, "on_wait");
  terms.on_yield = to_notifier(on_yield);
  terms.on_notice = notice_logger();
  Claim granted = blocking_with_sys_path([&](Options options) {
    add_listener(options, tell);
    if (!check.is_none()) {
      options.on_tick = [check] {
        const GilReacquire held;
        call_python(check);
      };
    }
    return claim(request, timeout, options, terms, mode);
  });
  warn(granted.decision().warnings);
  return granted;
}

nb::object call_hold(const nb::dict& keywords) {
  const std::optional<Seconds> during = to_duration(take(keywords, "during"), "during");
  const auto pid = argument<std::optional<int>>(take(keywords, "pid"), "pid must be a process id");
  const std::optional<Seconds> timeout = to_duration(take(keywords, "timeout"), "timeout");
  const nb::object on_wait = take(keywords, "on_wait");
  const Terms terms = take_terms(keywords);
  const Request request = to_request(keywords);
  const Listener tell = to_listener(on_wait, "on_wait");
  if (!during && !pid) throw InputError("hold needs during or pid");
  if (pid && during) throw InputError("give during or pid, not both");
  if (pid && timeout) throw InputError("give timeout or pid, not both");
  if (pid && !keywords.get("count", nb::none()).is_none()) throw InputError("give count or pid, not both");

  const Hold held = blocking_with_sys_path([&](Options options) {
    add_listener(options, tell);
    return during ? hold(request, *during, timeout, options, terms)
                  : hold_process(pid.value_or(0), request, options, terms);
  });
  try {
    warn(held.decision.warnings);
    return to_python(held);
  } catch (const nb::python_error&) {
    // A warning filter can turn the warning into an exception. The caller would get no id with which to end
    // the hold, so end it here.
    release_hold(held.id);
    throw;
  }
}

}  // namespace

void bind_claim(nb::module_& module) {
  using namespace nb::literals;

  nb::class_<Claim>(module, "Claim",
                    "GPUs that this process holds, until release() or the end of a `with` block.")
      .def_prop_ro("id", &Claim::id)
      .def_prop_ro(
          "ordinal",
          [](const Claim& self) { return self.decision() ? std::optional(self.ordinal()) : std::nullopt; })
      .def_prop_ro("device", &Claim::device)
      .def_prop_ro("devices", &Claim::devices)
      .def_prop_ro("decision", [](const Claim& self) { return to_python(self.decision()); })
      .def_prop_ro("env", [](const Claim& self) { return to_python(self.environment()); })
      .def_prop_ro("memory", &Claim::memory)
      .def_prop_ro("should_yield", &Claim::should_yield)
      .def_prop_ro("released", &Claim::released)
      .def("release", &Claim::release)
      .def("__enter__",
           [](nb::object self) {
             if (nb::cast<const Claim&>(self).released())
               throw InputError("this claim was released", "Make another");
             return self;
           })
      .def("__exit__", [](Claim& self, const nb::args& /*exception*/) { self.release(); })
      .def("__reduce__",
           [](const Claim& /*self*/) {
             throw nb::type_error(
                 "a Claim belongs to its process and can't be copied or pickled; its decision and env can");
           })
      .def("__repr__",
           [](nb::handle self) { return nb::str("Claim(id={0.id!r}, devices={0.devices})").format(self); });

  module.def("claim", &call_claim, "keywords"_a, "pin"_a = false, "check"_a.none() = nb::none());
  define(module, "extend", [](nb::handle given_id, nb::handle given_time) {
    const auto id = argument<std::string>(given_id, "id must be a Hold or a string");
    const Seconds by = to_duration(given_time, "by").value_or(Seconds(0));
    return plain(blocking([&](const Options& options) { return extend(id, by, options); }));
  });
  define(module, "hold", &call_hold);
  define(module, "release",
         [](nb::handle id) { release_hold(argument<std::string>(id, "id must be a Hold or a string")); });
}

}  // namespace gpudibs::python
