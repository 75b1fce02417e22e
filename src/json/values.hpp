#pragma once

#include <cmath>
#include <optional>
#include <string>

#include "base/names.hpp"
#include "base/unicode.hpp"
#include "gpudibs/units.hpp"
#include "json/reader.hpp"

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

/// People leave the quotes off `"cuda": 13.0`.
inline std::optional<std::string> to_word(const Scalar& value) {
  return value.is_number() ? value.dump() : to_text(value);
}

template <class Integer>
std::optional<Integer> to_whole(const Scalar& value, double limit) {
  const double number = value.is_number() ? value.get<double>() : -1;
  if (number < 0 || number >= limit || number != std::floor(number)) return std::nullopt;
  return value.get<Integer>();
}

Schema string(auto& target) {
  return scalar(target, "a string", to_text);
}

Schema word(auto& target) {
  return scalar(target, "a string", to_word);
}

Schema boolean(auto& target) {
  return scalar(target, "true or false", [](const Scalar& value) {
    return value.is_boolean() ? std::optional(value.get<bool>()) : std::nullopt;
  });
}

Schema number(auto& target) {
  return scalar(target, "a number", [](const Scalar& value) {
    return value.is_number() ? std::optional(value.get<double>()) : std::nullopt;
  });
}

Schema integer(auto& target) {
  return scalar(target, "a whole number from 0",
                [](const Scalar& value) { return to_whole<int>(value, 0x1p31); });
}

Schema bytes(auto& target) {
  return scalar(target, "a whole number of bytes",
                [](const Scalar& value) { return to_whole<Bytes>(value, 0x1p60); });
}

Schema timestamp(auto& target) {
  return scalar(target, "a Unix time", [](const Scalar& value) -> std::optional<Time> {
    const Seconds seconds(value.is_number() ? value.get<double>() : -1);
    if (seconds.count() < 0 || seconds.count() > 0x1p32) return std::nullopt;
    return Time(std::chrono::round<std::chrono::microseconds>(seconds));
  });
}

/// Through a parser that throws InputError.
Schema parsed(auto& target, auto parse) {
  return scalar(target, "a string", [parse](const Scalar& value) {
    const std::optional<std::string> content = to_word(value);
    return content ? std::optional(parse(*content)) : std::nullopt;
  });
}

/// In any letter case.
template <class Enum, std::size_t Size>
Schema one_of(auto& target, const Names<Enum, Size>& names) {
  return parsed(target, [&names](std::string_view name) { return names.parse(text::lower(name)); });
}

}  // namespace gpudibs::json
