#pragma once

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

/// Asks nvcc for its version, paths and targets, and finds a host compiler that it supports.
ToolkitResult examine(const Candidate& candidate, const Options& options);

}  // namespace gpudibs::toolchain
