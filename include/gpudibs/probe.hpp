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

/// Which machine a library call reads, and callbacks that report on the call. The callbacks run on the
/// calling thread.
struct Options {
  /// A file that describes a machine (`gpudibs snapshot` or nvidia-smi output), to read instead of the real
  /// GPUs; `-` is standard input. Default: GPUDIBS_FROM, else this machine.
  std::optional<std::string> from{};
  /// Called with what a slow call is waiting for, whenever that changes.
  std::function<void(const std::string&)> on_wait{};
  /// Called about ten times a second during a wait. Throw from it to give up.
  std::function<void()> on_tick{};
  /// Called during a long scan of files, with the fraction that is done (0 to 1) and the current file.
  std::function<void(double, const std::string&)> on_progress{};
  /// The folders to search for Python packages, like `sys.path`. Default: the active environment's.
  std::vector<std::string> python_path{};
  /// The Python whose packages to examine, or its environment's folder. Default: the active Python.
  std::optional<std::string> python{};
  /// Called once with what a request is waiting for, after two seconds in the queue. It is called again only
  /// if the driver breaks, or if the request is in a cycle of claims that wait for each other.
  std::function<void(const std::string&)> on_long_wait{};
  /// Makes `check` and `doctor` only predict whether packages load, and run none of their code.
  bool no_import = false;
};

/// Takes every reading of every device, including hidden ones. Throws DriverError or InputError.
Machine probe(const Options& options = {});

/// The devices that this process can see, sorted by ordinal. A GPU in MIG mode is listed as its slices.
std::vector<Device> devices(const Options& options = {});

/// Parses the JSON of `gpudibs snapshot`, or nvidia-smi's XML, CSV or table. CUDA_VISIBLE_DEVICES is not
/// applied.
Machine parse_machine(std::string_view content);

/// Whether the machine has an Apple GPU, which frameworks call `mps`.
bool is_mps_available(const Options& options = {});

/// What `gpudibs cuda-order` prints: the order in which CUDA numbers the devices. It initialises CUDA, so the
/// library calls it only in a helper process.
std::string report_cuda_order();

}  // namespace gpudibs
