#pragma once

#include <cstdint>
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

struct Finding {
  /// What was examined: `driver`, `devices`, `mask` (CUDA_VISIBLE_DEVICES and the like), `environment`,
  /// `claims`, `site` (the administrator's rules), `toolkit`, `compiler`, or a Python package's name.
  std::string area{};
  Severity severity = Severity::ok;
  std::string evidence{};
  std::string remedy{};  ///< empty if there is nothing to fix
};

/// Examines the set-up, from the driver to the installed GPU packages, without importing any package.
std::vector<Finding> doctor(const Options& options = {});

std::string_view to_string(Severity severity);

}  // namespace gpudibs
