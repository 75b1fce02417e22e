#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "gpudibs/errors.hpp"

namespace gpudibs {

/// The spelling of each value of an enum, in the order of its declaration.
template <class Enum, std::size_t Size>
struct Names {
  std::string_view noun;
  std::array<std::string_view, Size> names;

  [[nodiscard]] std::string_view of(Enum value) const { return names.at(static_cast<std::size_t>(value)); }

  [[nodiscard]] std::optional<Enum> find(std::string_view name) const {
    for (std::size_t i = 0; i < Size; ++i) {
      if (names.at(i) == name) return static_cast<Enum>(i);
    }
    return std::nullopt;
  }

  /// The value with this name. For any other name, throws an InputError that lists the valid ones.
  [[nodiscard]] Enum parse(std::string_view name) const {
    if (const std::optional<Enum> value = find(name)) return *value;
    throw InputError(text::quote(name) + " is not a " + std::string(noun),
                     "Choose from " + text::join({names.begin(), names.end()}, ", "));
  }
};

/// The `Names` by which JSON and stored files spell an enum. Each such enum specialises this.
template <class Enum>
inline constexpr auto names_of = nullptr;

}  // namespace gpudibs
