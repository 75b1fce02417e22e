#pragma once

#include <optional>
#include <string_view>

#include "gpudibs/architecture.hpp"

namespace gpudibs {

/// 8.6 for 86.
constexpr Capability capability_of(int number) {
  return {number / 10, number % 10};
}

/// As nvcc writes it: `86`, `90a`.
std::string nvcc_name(const Architecture& architecture);

/// Reads `8.6`, `86`, `9.0a`, `sm_100f` or `compute_80`.
std::optional<Architecture> parse_architecture(std::string_view word);

}  // namespace gpudibs
