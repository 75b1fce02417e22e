#pragma once

// Converts the library's result structs to Python objects, using the lists of their fields in
// src/model/fields.

#include <nanobind/nanobind.h>

#include <string_view>

#include "gil.hpp"
#include "model/fields/jobs.hpp"
#include "model/fields/reports.hpp"

namespace gpudibs::python {

namespace nb = nanobind;

/// Bytes that are not UTF-8, as in the name of someone's process, become U+FFFD.
nb::object to_python(std::string_view text);
/// One string, with the cause and the remedy.
nb::object to_python(const Problem& problem);
/// A dict of strings.
nb::object to_python(const Environment& variables);
/// A dict of what a job wrote to $GPUDIBS_RESULT.
nb::object to_python(const std::vector<ResultValue>& results);
/// An exception of class `type`, with `cause` and `remedy` set.
nb::object to_python(const Error& error, nb::handle type);

/// Extra attributes for a result's Python object, such as `_text`, which its methods in _results.py need and
/// which are not among the struct's public fields.
nb::dict private_fields(const Decision& decision);
nb::dict private_fields(const CheckReport& report);
nb::dict private_fields(const auto& /*value*/) {
  return {};
}

/// Makes an instance of the class `class_name` of gpudibs._results, with `fields` as its attributes.
nb::object make_value(std::string_view class_name, const nb::dict& fields);

template <class Value>
nb::object to_python(const Value& value) {
  if constexpr (Described<Value>) {
    const nb::dict fields = private_fields(value);
    const ValueClass about = list_fields(
        value, [&](const char* key, const auto& member, Trait = {}) { fields[key] = to_python(member); });
    return make_value(about.name, fields);
  } else if constexpr (is_instance<Value, std::vector>) {
    nb::list list;
    for (const auto& element : value) list.append(to_python(element));
    return list;
  } else if constexpr (is_instance<Value, std::optional>) {
    return value ? to_python(*value) : nb::none();
  } else if constexpr (std::is_arithmetic_v<decltype(plain(value))>) {
    return nb::cast(plain(value));
  } else {
    return to_python(std::string_view(plain(value)));
  }
}

}  // namespace gpudibs::python
