#pragma once

#include "gpudibs/claim.hpp"

namespace gpudibs {

/// `claim`, with the two variants that Python has.
struct ClaimMaker {
  /// With no GPU to be had, or none in time, the claim is on `cpu`, and its decision has a warning.
  bool fallback = false;

  /// The caller will put the claim's environment into its own, so the devices are numbered as they will be
  /// then. Throws Error if CUDA has started, which fixes the numbers.
  bool pin = false;

  [[nodiscard]] Claim make(const Request& request, std::optional<Seconds> timeout, const Options& options,
                           const Terms& terms) const;
};

}  // namespace gpudibs
