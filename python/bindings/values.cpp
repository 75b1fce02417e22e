#include "values.hpp"

#include "base/format.hpp"
#include "base/strings.hpp"
#include "bindings.hpp"

namespace gpudibs::python {
namespace {

/// Returns the Python type annotation for `Value`. Each result struct that `Value` is or contains is also
/// added to `classes`, from which Python builds its classes.
template <class Value>
std::string annotate(const nb::dict& classes);

/// Adds what Python needs to build the class for `Value` to `classes`, and returns the class's name. The
/// entry has the docstring, the fields that `repr` shows, and each field's type annotation and `Trait`.
template <Described Value>
std::string add_class(const nb::dict& classes) {
  const Value blank{};
  const ValueClass about = list_fields(blank, skip_field);
  const nb::object name = to_python(about.name);
  if (!classes.contains(name)) {
    const nb::dict fields;
    classes[name] = nb::make_tuple(about.doc, about.shown, fields);
    list_fields(blank, [&]<class Member>(const char* key, const Member& /*member*/, Trait trait = {}) {
      fields[key] = nb::make_tuple(annotate<Member>(classes), names_of<Trait>.of(trait));
    });
  }
  return std::string(about.name);
}

template <class Value>
std::string annotate([[maybe_unused]] const nb::dict& classes) {
  if constexpr (Described<Value>) {
    return add_class<Value>(classes);
  } else if constexpr (std::same_as<Value, std::vector<ResultValue>>) {
    return "dict[str, object]";
  } else if constexpr (std::same_as<Value, Environment>) {
    return "dict[str, str]";
  } else if constexpr (is_instance<Value, std::vector>) {
    return text::format("list[{}]", annotate<typename Value::value_type>(classes));
  } else if constexpr (is_instance<Value, std::optional>) {
    return annotate<typename Value::value_type>(classes) + " | None";
  } else if constexpr (std::is_enum_v<Value>) {
    const auto& names = names_of<Value>.names;
    return text::format("Literal['{}']", text::join({names.begin(), names.end()}, "', '"));
  } else {
    return nb::type_name(to_python(Value{}).type()).c_str();
  }
}

template <class... Values>
nb::dict classes_in() {
  nb::dict classes;
  (annotate<Values>(classes), ...);
  return classes;
}

}  // namespace

nb::object to_python(std::string_view text) {
  nb::object decoded =
      nb::steal(PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "replace"));
  if (!decoded.is_valid()) throw nb::python_error();
  return decoded;
}

nb::object to_python(const Problem& problem) {
  return to_python(to_string(problem));
}

nb::object to_python(const Environment& variables) {
  nb::dict dict;
  for (const auto& [name, value] : variables) dict[to_python(name)] = to_python(value);
  return dict;
}

nb::object to_python(const std::vector<ResultValue>& results) {
  nb::dict dict;
  for (const auto& [name, text, is_json] : results) {
    const nb::object value = to_python(text);
    dict[to_python(name)] = is_json ? call_python(import_module("json").attr("loads"), value) : value;
  }
  return dict;
}

nb::object to_python(const Error& error, nb::handle type) {
  nb::object exception = type(to_python(std::string_view(error.what())));
  exception.attr("cause") = to_python(error.cause());
  exception.attr("remedy") = to_python(unless_empty(error.remedy()));
  return exception;
}

nb::dict private_fields(const Decision& decision) {
  nb::dict fields;
  fields["_text"] = to_python(explain(decision));
  try {
    fields["_env"] = to_python(environment(decision));
  } catch (const InputError& error) {
    // A machine that was read from a file can lack the GPU UUIDs that the environment variables need. Store
    // the error, so that it is raised only if Python code reads `env`.
    fields["_env"] = nb::make_tuple(error.what(), error.cause(), unless_empty(error.remedy()));
  }
  return fields;
}

nb::dict private_fields(const CheckReport& report) {
  nb::dict fields;
  fields["_text"] = to_python(explain(report));
  return fields;
}

nb::object make_value(std::string_view class_name, const nb::dict& fields) {
  // The Python function is cached and never released, since nothing can be imported while the interpreter
  // exits.
  static nb::handle make;
  if (!make.is_valid()) make = nb::object(load_own_module("_results").attr("make_value")).release();
  return call_python(make, to_python(class_name), fields);
}

void bind_values(nb::module_& module) {
  module.def("value_classes",
             classes_in<HostStatus, Hold, Job, SweepReport, Means, Usage, MemoryPressureSnapshot, OwnMemory,
                        PressureReport, Feature, BuildPlan, CheckReport, Finding>);
}

}  // namespace gpudibs::python
