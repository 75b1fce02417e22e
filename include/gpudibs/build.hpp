#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gpudibs/architecture.hpp"
#include "gpudibs/probe.hpp"

namespace gpudibs {

struct Toolkit {
  std::string root{};
  std::string nvcc{};
  std::string version{};   ///< the CUDA version, such as `13.0`
  std::string found_by{};  ///< what led to the toolkit, such as `CUDA_HOME`, `PATH` or `pip`
  std::string host_compiler{};
  std::vector<std::string> include_dirs{};
  std::vector<std::string> library_dirs{};
  std::vector<Capability> capabilities{};  ///< what the toolkit's nvcc can build for, ascending
};

struct BuildTarget {
  Architecture architecture{};
  bool cubin = true;
  bool ptx = false;

  bool operator==(const BuildTarget&) const = default;
};

struct BuildPlan {
  bool cuda = false;
  std::string reason{};              ///< why CUDA is or is not used, and if not, how to get it
  std::optional<Toolkit> toolkit{};  ///< a working toolkit, even if the plan is for a CPU build
  std::vector<BuildTarget> architectures{};
  std::vector<std::string> defines{};
  std::vector<std::string> compile_flags{};  ///< for the C++ compiler
  std::vector<std::string> nvcc_flags{};
  std::vector<std::string> link_flags{};
  std::vector<std::string> warnings{};
};

/// Decides whether and how to build with CUDA, from the toolkits, the GPUs, and the variables FORCE_CUDA,
/// FORCE_CPU, TORCH_CUDA_ARCH_LIST and CUDAARCHS. `cuda_major` admits only toolkits of that major version.
/// Throws NoDeviceError if FORCE_CUDA=1 can't be met.
BuildPlan build_plan(std::optional<int> cuda_major = std::nullopt, const Options& options = {});

/// C++ source text that embeds `plan.reason` in a binary, for `gpudibs features` and `gpudibs check` to show.
std::string feature_source(const BuildPlan& plan);

/// Formats a target as `8.0`, `9.0a`, `12.0+PTX`, or `8.0-virtual` for PTX alone.
std::string to_string(const BuildTarget& target);

}  // namespace gpudibs
