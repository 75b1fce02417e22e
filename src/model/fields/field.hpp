#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "model/names.hpp"

// Each value that users see has one description: a function `list_fields(value, field)`, which calls
// `field(key, member)` for each of its fields. The value's JSON, its Python class, that class's stub and its
// JSON Schema all follow from it. A saved snapshot is read into each member that is passed as modifiable.
namespace gpudibs {

/// What `list_fields` says of a value as a whole.
struct ValueClass {
  std::string_view name;     ///< of its Python class, and of its definition in the JSON Schemas
  std::string_view doc;      ///< the docstring of that class
  std::string_view shown{};  ///< the fields in Python's `repr`, separated by spaces; empty for all
};

/// How a field differs from the usual one. It is the optional third argument of `field`.
enum class Trait : std::uint8_t {
  usual,
  required,     ///< a snapshot that lacks the field is refused
  status_only,  ///< left out of snapshots, which name nobody. In a file, a value of another type is ignored
  inlined,      ///< in JSON, the field's own fields stand in its place
  python_only,
};

template <>
inline constexpr Names<Trait, 5> names_of<Trait>{
    "trait", {"usual", "required", "status_only", "inlined", "python_only"}};

/// `Value` or `const Value`, so that one description serves for reading and for writing.
template <class Given, class Value>
concept MaybeConst = std::same_as<std::remove_const_t<Given>, Value>;

inline constexpr auto skip_field = [](const char* /*key*/, const auto& /*member*/, Trait /*trait*/ = {}) {};

/// A type that has a `list_fields`.
template <class Value>
concept Described = requires(const Value& value) { list_fields(value, skip_field); };

/// Whether `Value` is an instance of a template, such as `std::optional`.
template <class Value, template <class...> class Template>
inline constexpr bool is_instance = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool is_instance<Template<Arguments...>, Template> = true;

/// A scalar as JSON and Python have it: a number, a boolean or a string. A time becomes Unix time, a span
/// becomes seconds, a slice its number, and an enum or a capability its name.
template <class Value>
auto plain(const Value& value) {
  if constexpr (std::is_arithmetic_v<Value> || std::same_as<Value, std::string>) {
    return value;
  } else if constexpr (std::same_as<Value, Time>) {
    return Seconds(value.time_since_epoch()).count();
  } else if constexpr (std::same_as<Value, Seconds>) {
    return value.count();
  } else if constexpr (std::same_as<Value, Slice>) {
    return value.number;
  } else {
    return to_string(value);
  }
}

/// Marks a member that is written, but is never taken from a saved file.
template <class Value>
const Value& not_read(Value& member) {
  return std::as_const(member);
}

/// For a string that JSON and Python give as null when it is empty.
inline std::optional<std::string> unless_empty(const std::string& text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

/// One member of a value that may be absent.
template <class Value, class Member>
auto member_of(const std::optional<Value>& value, Member Value::* member) {
  return value ? std::optional((*value).*member) : std::nullopt;
}

}  // namespace gpudibs
