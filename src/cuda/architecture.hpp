#pragma once

#include <optional>
#include <string_view>

#include "gpudibs/architecture.hpp"

namespace gpudibs {

/// The compute capability for a number as nvcc writes it: 8.6 for 86.
constexpr Capability capability_of(int number) {
  return {number / 10, number % 10};
}

/// A capability as CUDA 13 names it: Jetson Thor's 10.1 became 11.0, and all others are unchanged.
constexpr Capability current_name(Capability capability) {
  return capability == Capability{10, 1} ? Capability{11, 0} : capability;
}

/// An architecture as nvcc's flags spell it: `86`, `90a`.
std::string nvcc_name(const Architecture& architecture);

/// Reads `8.6`, `86`, `9.0a`, `sm_100f` or `compute_80`.
std::optional<Architecture> parse_architecture(std::string_view word);

}  // namespace gpudibs
