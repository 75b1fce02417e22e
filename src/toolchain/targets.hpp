#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "gpudibs/build.hpp"

// Which architectures to build for. Pure.
namespace gpudibs::toolchain {

using Targets = std::vector<BuildTarget>;

struct TargetList {
  enum class Kind : std::uint8_t { native, listed, all_major, all };
  Kind kind = Kind::native;
  Targets listed{};
};

/// Reads TORCH_CUDA_ARCH_LIST or, with `cmake`, CUDAARCHS, where a bare number means PTX too. Throws
/// InputError.
TargetList parse_targets(std::string_view list, bool cmake);

/// What the toolkit builds for `all` or `all-major`, with PTX for the newest.
Targets default_targets(const Toolkit& toolkit, bool every_minor);

Targets targets_for_gpus(const std::vector<Capability>& gpus);

/// The nearest that the toolkit can build. Each change adds a warning.
Targets within_toolkit(const Targets& wanted, const Toolkit& toolkit, std::vector<std::string>& warnings);

}  // namespace gpudibs::toolchain
