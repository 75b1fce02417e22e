#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpudibs/machine.hpp"

namespace gpudibs {

/// The value of `Options::from` and of GPUDIBS_FROM that names the built-in example machine.
inline constexpr std::string_view demo_machine = ":demo";

/// Where the machine comes from, and how the caller hears of a wait. Callbacks run on the calling thread.
struct Options {
  /// A saved machine's file, or `-` for standard input. Default: GPUDIBS_FROM, else this machine.
  std::optional<std::string> from{};
  /// Told what a slow call is waiting for, whenever that changes.
  std::function<void(const std::string&)> on_wait{};
  /// Called about ten times a second during a wait. Throw from it to give up.
  std::function<void()> on_tick{};
  /// Told, during a long scan, how far it is (0 to 1) and at which file.
  std::function<void(double, const std::string&)> on_progress{};
  /// Where Python packages are, as `sys.path`. Default: those of the active environment.
  std::vector<std::string> python_path{};
  /// The Python whose packages are meant, or its environment's folder. Default: the active one.
  std::optional<std::string> python{};
};

/// Every reading of every device, with those that the mask hides. Throws DriverError or InputError.
Machine probe(const Options& options = {});

/// The devices inside the mask, by ordinal. A GPU in MIG mode is listed as its slices.
std::vector<Device> devices(const Options& options = {});

/// Reads a snapshot, or nvidia-smi's XML, CSV or table. The mask is not applied.
Machine parse_machine(std::string_view content);

/// Whether this machine's device is Apple's.
bool is_mps_available(const Options& options = {});

/// Not for users: the body of the helper process that asks CUDA for its device order. It initialises CUDA.
std::string report_cuda_order();

}  // namespace gpudibs
