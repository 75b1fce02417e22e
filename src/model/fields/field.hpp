#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "model/names.hpp"

// Each type that users see has one function `list_fields(value, field)`, which calls `field(key, member)` for
// each of its fields. The type's JSON, its Python class, that class's stub and its JSON Schema are all made
// from that function. Loading a saved snapshot fills in each member that is passed as a non-const reference.
namespace gpudibs {

/// What a type's `list_fields` returns: how the type as a whole is named and shown in Python and JSON Schema.
struct ValueClass {
  std::string_view name;     ///< the type's name as a Python class and in the JSON Schemas
  std::string_view doc;      ///< the Python class's docstring
  std::string_view shown{};  ///< the fields in Python's `repr`, separated by spaces; empty for all
};

/// Special treatment for a field in JSON or Python: the optional third argument of `field` in `list_fields`.
enum class Trait : std::uint8_t {
  usual,
  required,  ///< a snapshot that lacks the field is refused
  /// Left out of snapshots, so that they name no user or host. When a file is loaded, a value of the wrong
  /// JSON type in this field is skipped without an error.
  status_only,
  inlined,  ///< in JSON, this field's members are written directly into the enclosing object
  python_only,
};

template <>
inline constexpr Names<Trait, 5> names_of<Trait>{
    "trait", {"usual", "required", "status_only", "inlined", "python_only"}};

/// `Given` is `Value` or `const Value`, so one `list_fields` serves for both loading and saving.
template <class Given, class Value>
concept MaybeConst = std::same_as<std::remove_const_t<Given>, Value>;

/// Whether a member that `list_fields` passes can be filled in. `Member` is what `Member&&` deduces.
template <class Member>
concept Writable = std::is_lvalue_reference_v<Member> && !std::is_const_v<std::remove_reference_t<Member>>;

inline constexpr auto skip_field = [](const char* /*key*/, const auto& /*member*/, Trait /*trait*/ = {}) {};

/// A type that has a `list_fields`.
template <class Value>
concept Described = requires(const Value& value) { list_fields(value, skip_field); };

/// Whether `Value` is an instance of a template, such as `std::optional`.
template <class Value, template <class...> class Template>
inline constexpr bool is_instance = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool is_instance<Template<Arguments...>, Template> = true;

/// Converts a scalar to a number, boolean or string, for JSON and Python. A time becomes Unix time, a
/// duration becomes seconds, a MIG slice its number, and an enum or a compute capability its name.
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

/// Makes a member const, so that it is written to JSON but never loaded from a saved file.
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
