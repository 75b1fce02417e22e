#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "binary/inspect.hpp"
#include "gpudibs/check.hpp"
#include "gpudibs/errors.hpp"

// Which GPU code a driver can load on which GPU. Nothing here reads files or the machine.
namespace gpudibs {

struct GpuAndDriver {
  Capability gpu;
  std::optional<int> cuda_release{};  ///< the newest CUDA that the driver supports; if unknown, any will do
};

struct Judgement {
  Fit fit;
  std::string detail;
  std::string remedy{};

  [[nodiscard]] std::string with_remedy() const { return to_string(Problem{detail, remedy}); }
};

/// Whether the GPU code in `files` runs on a GPU. The files are judged together, since a library may keep
/// each architecture in a file of its own.
Judgement judge_code(const std::vector<binary::Binary>& files, const GpuAndDriver& target);

/// Images in words, such as `cubins for 8.0 9.0a and PTX for 9.0`. Stubs are left out, so it may be empty.
std::string describe_code(const std::vector<Images>& images);

std::vector<Images> images_of(std::span<const binary::Binary> files);

}  // namespace gpudibs
