#pragma once

#include <optional>

#include "gpudibs/build.hpp"
#include "gpudibs/errors.hpp"

namespace gpudibs::toolchain {

/// What a build must suit, besides the GPUs and the variables.
struct Constraints {
  std::optional<int> cuda_major{};      ///< only a toolkit of this major version will do
  std::optional<TorchRelease> torch{};  ///< a toolkit that suits this torch is preferred
  bool extends_torch = false;           ///< the toolkit must suit `torch`
  bool insists = false;  ///< where CUDA is wanted and can't be had, throw NoDeviceError, as FORCE_CUDA=1 does
};

BuildPlan make_plan(const Constraints& constraints, const Options& options);

/// The torch of the Python that `options` names, or of the active one.
std::optional<TorchRelease> installed_torch(const Options& options);

/// The refusal of a command's build that needs a GPU's toolkit, and can't have it.
NoDeviceError build_would_fail(const Problem& why);

}  // namespace gpudibs::toolchain
