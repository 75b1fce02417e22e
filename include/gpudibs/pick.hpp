#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "gpudibs/decision.hpp"
#include "gpudibs/probe.hpp"
#include "gpudibs/request.hpp"

namespace gpudibs {

/// Chooses GPUs, and claims nothing. "Nothing fits" is a Decision with reasons, not an exception.
Decision pick(const Request& request = {}, const Options& options = {});

/// As `pick`, for handing to a child. It gives no ordinals that would take a helper process to find.
Decision pick_for_child(const Request& request = {}, const Options& options = {});

/// The arguments of `auto_cuda`.
struct AutoCuda {
  Criterion criteria = Criterion::memory;
  int n = 1;
  bool fallback = true;        ///< give `cpu` and a warning where there would be an exception
  std::vector<int> exclude{};  ///< ordinals
  std::optional<double> max_power{};
  std::optional<double> max_utilization{};
  std::optional<double> max_temperature{};
  std::optional<Bytes> min_free{};
  /// Whether the first device ranks before the second. It replaces `criteria`, which then breaks ties.
  std::function<bool(const Device&, const Device&)> before{};
};

/// Where to compute.
struct Placement {
  std::vector<std::string> devices;  ///< `cuda:N`, `mps` or `cpu`; best first, and never empty
  std::vector<std::string> warnings;
};

/// Up to `n` devices for this process. Without `fallback`, throws NoDeviceError or DriverError.
Placement auto_cuda(const AutoCuda& arguments = {}, const Options& options = {});

}  // namespace gpudibs
