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
  std::string version{};   ///< `13.0`
  std::string found_by{};  ///< `CUDA_HOME`, `PATH`, `pip`...
  std::string host_compiler{};
  std::vector<std::string> include_dirs{};
  std::vector<std::string> library_dirs{};
  std::vector<Capability> capabilities{};  ///< that its nvcc can build for, ascending
};

struct BuildTarget {
  Architecture architecture{};
  bool cubin = true;
  bool ptx = false;

  bool operator==(const BuildTarget&) const = default;
};

struct BuildPlan {
  bool cuda = false;
  std::string reason{};              ///< and, for a CPU build, how to get the other
  std::optional<Toolkit> toolkit{};  ///< also for a CPU build, if one works
  std::vector<BuildTarget> architectures{};
  std::vector<std::string> defines{};
  std::vector<std::string> compile_flags{};  ///< for the C++ compiler
  std::vector<std::string> nvcc_flags{};
  std::vector<std::string> link_flags{};
  std::vector<std::string> warnings{};
};

/// Whether and how to build with CUDA, from the toolkits, the GPUs, and FORCE_CUDA, FORCE_CPU,
/// TORCH_CUDA_ARCH_LIST and CUDAARCHS. With `cuda_major`, only such a toolkit will do. Throws NoDeviceError
/// if FORCE_CUDA=1 can't be met.
BuildPlan build_plan(std::optional<int> cuda_major = std::nullopt, const Options& options = {});

/// A C++ source file that puts the plan's reason in a binary's feature record.
std::string feature_source(const BuildPlan& plan);

/// `8.0`, `9.0a`, `12.0+PTX`, or `8.0-virtual` for PTX alone.
std::string to_string(const BuildTarget& target);

}  // namespace gpudibs
