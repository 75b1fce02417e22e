#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpudibs/probe.hpp"

namespace gpudibs {

enum class Severity : std::uint8_t {
  ok,
  note,
  warning,
  error,  ///< a problem that would stop a GPU job
};

/// The build of torch that suits a machine's GPUs and driver, and the commands that install it.
struct TorchBuild {
  std::string backend{};  ///< the build's name, such as `cu126`, which is also that of PyTorch's index for it
  std::optional<std::string> pip{};  ///< installs the last release for which PyPI has this build, if any
  std::string uv{};                  ///< installs the last release for which PyTorch's own index has it
};

struct Finding {
  /// What was examined: `driver`, `devices`, `mask` (CUDA_VISIBLE_DEVICES and the like), `environment`,
  /// `claims`, `site` (the administrator's rules), `toolkit`, `compiler`, `torch-build`, `python`, or a
  /// Python package's name.
  std::string area{};
  Severity severity = Severity::ok;
  std::string evidence{};
  std::string remedy{};  ///< empty if there is nothing to fix, or if nothing is known to work
  /// For a verdict on a Python package: whether it comes from running the package, and is not only predicted.
  std::optional<bool> tried{};
  std::optional<TorchBuild> torch_build{};  ///< set only in the area `torch-build`
};

/// Examines the set-up, from the driver to the installed GPU packages. It imports those as `check` does, and
/// tries each framework on a GPU if one is free. See `Options::no_import`.
std::vector<Finding> doctor(const Options& options = {});

std::string_view to_string(Severity severity);

}  // namespace gpudibs
