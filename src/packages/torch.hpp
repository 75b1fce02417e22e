#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gpudibs/architecture.hpp"
#include "packages/environment.hpp"

// What is particular to torch: its builds, and the packages that must match it.
namespace gpudibs::packages {

struct Torch {
  std::string folder{};
  std::string version{};              ///< without `+cu124`
  std::optional<std::string> cuda{};  ///< `12.4`
  const Distribution* distribution = nullptr;
};

std::optional<Torch> find_torch(const PythonEnvironment& environment);

/// The requirement for the torchvision or torchaudio that goes with a torch. Nothing for other packages.
std::optional<std::string> release_for(std::string_view name, const Torch& torch);

/// How to get a build of torch for these GPUs, on a driver for that CUDA release. Nothing if none is known.
std::optional<std::string> how_to_get_torch(const PythonEnvironment& environment, const Torch& torch,
                                            const std::vector<Capability>& gpus,
                                            std::optional<int> cuda_release);

}  // namespace gpudibs::packages
