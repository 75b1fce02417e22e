#pragma once

#include <compare>
#include <cstdint>
#include <string>

#include "gpudibs/units.hpp"

namespace gpudibs {

/// What CUDA code was compiled for.
struct Architecture {
  enum class Scope : std::uint8_t {
    plain,
    exact,   ///< `a`: this capability alone
    family,  ///< `f`: later ones of its family too
  };

  Capability capability{};
  Scope scope = Scope::plain;

  auto operator<=>(const Architecture&) const = default;
};

/// `8.0`, `9.0a`, `10.0f`.
std::string to_string(const Architecture& architecture);

}  // namespace gpudibs
