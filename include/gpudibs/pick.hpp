#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "gpudibs/decision.hpp"
#include "gpudibs/probe.hpp"
#include "gpudibs/request.hpp"

namespace gpudibs {

/// Chooses GPUs without claiming them. If none fits, the Decision gives the reasons, and nothing is thrown.
Decision pick(const Request& request = {}, const Options& options = {});

/// Chooses GPUs as `pick` does, to hand to a child process. A device's `visibility.ordinal` (its `cuda:N` in
/// the caller) is left absent if finding it would mean starting a helper process.
Decision pick_for_child(const Request& request = {}, const Options& options = {});

/// The code that will compute on a chosen device. Each entry is a path, or an installed package's name.
struct Workload {
  std::vector<std::string> required{};  ///< a GPU on which one of these won't run is never chosen
  /// The frameworks that the process has loaded. Unless something is `required`, the GPUs that they can run
  /// on are preferred, and any other choice gets a warning.
  std::vector<std::string> imported{};

  bool operator==(const Workload&) const = default;
};

/// The arguments of `auto_cuda`.
struct AutoCuda {
  Criterion criteria = Criterion::memory;
  int n = 1;
  bool fallback = true;        ///< with no suitable GPU, give `cpu` and a warning instead of throwing
  std::vector<int> exclude{};  ///< the ordinals (the N of `cuda:N`) of GPUs to pass over
  std::optional<double> max_power{};
  std::optional<double> max_utilization{};
  std::optional<double> max_temperature{};
  std::optional<Bytes> min_free{};
  /// A custom ranking: true if the first device is better than the second. If it is set, `criteria` only
  /// breaks ties.
  std::function<bool(const Device&, const Device&)> before{};
  Workload workload{};
};

/// Why a program did not get a GPU that it can compute on.
enum class Shortfall : std::uint8_t { none, no_device, driver, framework };

/// The devices on which a program should compute, and any warnings about the choice.
struct Placement {
  std::vector<std::string> devices;  ///< `cuda:N`, `xpu:N`, `mps` or `cpu`; best first, and never empty
  std::vector<std::string> warnings;
  Shortfall shortfall = Shortfall::none;  ///< if there is one, the last warning describes it
};

/// Chooses up to `arguments.n` devices for this process. If there is no suitable GPU and `arguments.fallback`
/// is false, throws NoDeviceError, or DriverError if the driver is broken.
///
/// A device policy of the CPU is obeyed, unless `fallback` is false. A call with no criteria of its own also
/// follows a policy that names a GPU, and gives each rank of a distributed job its own GPU.
Placement auto_cuda(const AutoCuda& arguments = {}, const Options& options = {});

}  // namespace gpudibs
