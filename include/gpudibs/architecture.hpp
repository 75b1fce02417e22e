#pragma once

#include <compare>
#include <cstdint>
#include <string>

#include "gpudibs/units.hpp"

namespace gpudibs {

/// The GPU architecture that a piece of CUDA code was compiled for, such as sm_90a.
struct Architecture {
  enum class Scope : std::uint8_t {
    plain,
    exact,   ///< suffix `a`: the code runs on this compute capability alone
    family,  ///< suffix `f`: the code also runs on later GPUs of the same family
  };

  Capability capability{};
  Scope scope = Scope::plain;

  auto operator<=>(const Architecture&) const = default;
};

/// Formats an architecture as `8.0`, `9.0a` or `10.0f`.
std::string to_string(const Architecture& architecture);

}  // namespace gpudibs
