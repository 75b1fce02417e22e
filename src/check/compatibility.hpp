#pragma once

#include <optional>
#include <string>
#include <vector>

#include "binary/inspect.hpp"
#include "gpudibs/check.hpp"

// Which GPU code a driver can load on which GPU. Pure.
namespace gpudibs {

struct GpuAndDriver {
  Capability gpu;
  std::optional<int> cuda_release{};  ///< the driver's; an unknown one is taken to be new enough
};

struct Judgement {
  Fit fit;
  std::string detail;
  std::string remedy{};
};

/// The files count as one whole, since a library may keep each architecture in a file of its own.
Judgement judge_code(const std::vector<binary::Binary>& files, const GpuAndDriver& target);

/// `cubins for 8.0, 9.0a and PTX for 9.0`, leaving out stubs; empty if there is nothing else.
std::string describe_code(const std::vector<Images>& images);

std::vector<Images> images_of(const binary::Binary& file);

}  // namespace gpudibs
