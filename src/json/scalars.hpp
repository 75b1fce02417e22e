#pragma once

#include <cmath>
#include <optional>
#include <string>

#include "base/unicode.hpp"
#include "json/reader.hpp"
#include "model/fields/field.hpp"

// Schemas for scalars. Each stores into a variable, or into an optional one, which must outlive the reading.
namespace gpudibs::json {

/// `convert` returns an optional, which is empty for a value of the wrong kind.
template <class Target, class Convert>
Schema scalar(Target& target, std::string_view expected, Convert convert) {
  return {expected, [&target, convert](const Scalar& value) {
            const auto converted = convert(value);
            // NOLINTNEXTLINE(bugprone-optional-value-conversion): the target need not be an optional
            if (converted) target = *converted;
            return converted.has_value();
          }};
}

inline std::optional<std::string> to_text(const Scalar& value) {
  return value.is_string() ? std::optional(text::printable(value.get_ref<const std::string&>()))
                           : std::nullopt;
}

/// A string, or a number as it is written.
inline std::optional<std::string> to_word(const Scalar& value) {
  return value.is_number() ? value.dump() : to_text(value);
}

/// A whole number from 0, and below 2 to the power of `Bits`.
template <class Integer, int Bits>
std::optional<Integer> to_whole(const Scalar& value) {
  const double number = value.is_number() ? value.get<double>() : -1;
  if (number < 0 || number >= std::ldexp(1, Bits) || number != std::floor(number)) return std::nullopt;
  return value.get<Integer>();
}

inline constexpr auto to_int = to_whole<int, 31>;

inline std::optional<Time> to_time(const Scalar& value) {
  const Seconds seconds(value.is_number() ? value.get<double>() : -1);
  if (seconds.count() < 0 || seconds.count() > 0x1p32) return std::nullopt;
  return Time(std::chrono::round<std::chrono::microseconds>(seconds));
}

/// Stores a string, or a number as it is written.
Schema word(auto& target) {
  return scalar(target, "a string", to_word);
}

/// Stores what `parse` makes of a string. `parse` throws InputError for a bad one.
Schema parsed(auto& target, auto parse) {
  return scalar(target, "a string", [parse](const Scalar& value) {
    const std::optional<std::string> content = to_word(value);
    return content ? std::optional(parse(*content)) : std::nullopt;
  });
}

/// The schema that suits the type of `target`. An enum's name can be in any letter case.
template <class Target>
Schema scalar_of(Target& target) {
  using Value = std::remove_reference_t<decltype(*std::optional(target))>;
  if constexpr (std::same_as<Value, std::string>) {
    return scalar(target, "a string", to_text);
  } else if constexpr (std::same_as<Value, bool>) {
    return scalar(target, "true or false", [](const Scalar& value) {
      return value.is_boolean() ? std::optional(value.get<bool>()) : std::nullopt;
    });
  } else if constexpr (std::same_as<Value, double>) {
    return scalar(target, "a number", [](const Scalar& value) {
      return value.is_number() ? std::optional(value.get<double>()) : std::nullopt;
    });
  } else if constexpr (std::same_as<Value, int> || std::same_as<Value, Slice>) {
    return scalar(target, "a whole number from 0", [](const Scalar& value) {
      const std::optional<int> number = to_int(value);
      return number ? std::optional(Value{*number}) : std::nullopt;
    });
  } else if constexpr (std::same_as<Value, Bytes>) {
    return scalar(target, "a whole number of bytes", to_whole<Bytes, 60>);
  } else if constexpr (std::same_as<Value, Time>) {
    return scalar(target, "a Unix time", to_time);
  } else if constexpr (std::same_as<Value, Capability>) {
    return parsed(target, parse_capability);
  } else {
    return parsed(target, [](std::string_view name) { return names_of<Value>.parse(text::lower(name)); });
  }
}

}  // namespace gpudibs::json
