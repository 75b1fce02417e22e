#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "gpudibs/build.hpp"

namespace gpudibs::toolchain {

struct Candidate {
  std::string nvcc;
  std::string found_by;
  bool chosen = false;  ///< the user named it in CUDA_HOME, CUDA_PATH or CUDACXX
};

/// Every place where an nvcc may be, in order of preference. An nvcc that several places lead to comes once.
std::vector<Candidate> toolkit_candidates(const Options& options);

struct ToolkitResult {
  std::optional<Toolkit> toolkit{};
  std::string failure{};
  bool compiler_at_fault = false;
  std::vector<std::string> warnings{};
};

/// Whether to compile a small source, which takes seconds.
enum class Proof : std::uint8_t { skipped, needed };

/// Asks nvcc for its version, paths and targets, and finds a host compiler with which it works.
ToolkitResult examine(const Candidate& candidate, Proof proof, const Options& options);

}  // namespace gpudibs::toolchain
