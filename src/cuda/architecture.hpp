#pragma once

#include <optional>
#include <string_view>

#include "gpudibs/architecture.hpp"

namespace gpudibs {

/// 8.6 for 86.
constexpr Capability capability_of(int number) {
  return {number / 10, number % 10};
}

/// CUDA 13 renamed 10.1, which is Jetson Thor's, to 11.0. Every other capability has one name.
constexpr Capability current_name(Capability capability) {
  return capability == Capability{10, 1} ? Capability{11, 0} : capability;
}

/// As nvcc writes it: `86`, `90a`.
std::string nvcc_name(const Architecture& architecture);

/// Reads `8.6`, `86`, `9.0a`, `sm_100f` or `compute_80`.
std::optional<Architecture> parse_architecture(std::string_view word);

}  // namespace gpudibs
