#pragma once

// C++ results as Python values, whose classes are in gpudibs/_results.py.

#include <nanobind/nanobind.h>

#include <optional>
#include <string_view>
#include <type_traits>
#include <vector>

#include "gpudibs/gpudibs.hpp"

namespace gpudibs::python {

namespace nb = nanobind;

/// Bytes that are not UTF-8, as in the name of someone's process, become U+FFFD.
nb::object to_python(std::string_view text);
/// Unix time.
nb::object to_python(Time time);
nb::object to_python(Capability capability);
/// Its number.
nb::object to_python(const Slice& slice);
/// A dict.
nb::object to_python(const Environment& variables);

nb::object to_python(const Error& error, nb::handle type);
nb::object to_python(const Memory& memory);
nb::object to_python(const Problem& problem);
nb::object to_python(const Process& process);
nb::object to_python(const Device& device);
nb::object to_python(const Picked& picked);
nb::object to_python(const PassedOver& passed_over);
nb::object to_python(const Decision& decision);
nb::object to_python(const Hold& hold);
nb::object to_python(const HeldGpu& gpu);
nb::object to_python(const ClaimStatus& claim);
nb::object to_python(const WaiterStatus& waiter);
nb::object to_python(const Status& status);
nb::object to_python(const Finding& finding);
nb::object to_python(const HostStatus& host);
nb::object to_python(const UserUsage& usage);

/// An enumerator becomes its name.
template <class Value>
  requires std::is_arithmetic_v<Value> || std::is_enum_v<Value>
nb::object to_python(Value value) {
  if constexpr (std::is_enum_v<Value>) {
    return to_python(to_string(value));
  } else {
    return nb::cast(value);
  }
}

template <class Value>
nb::object to_python(const std::vector<Value>& values) {
  nb::list list;
  for (const Value& value : values) list.append(to_python(value));
  return list;
}

template <class Value>
nb::object to_python(const std::optional<Value>& value) {
  return value ? to_python(*value) : nb::none();
}

}  // namespace gpudibs::python
