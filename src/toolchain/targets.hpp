#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "gpudibs/build.hpp"

// Which GPU architectures to build for. Nothing here reads files or the environment.
namespace gpudibs::toolchain {

using Targets = std::vector<BuildTarget>;

struct TargetList {
  enum class Kind : std::uint8_t { native, listed, all_major, all };
  Kind kind = Kind::native;
  Targets listed{};
};

/// Parses the value of TORCH_CUDA_ARCH_LIST or, with `cmake`, of CUDAARCHS, in which a bare number asks for
/// both a cubin and PTX. Throws InputError.
TargetList parse_targets(std::string_view list, bool cmake);

/// The targets that `all` (with `every_minor`) or `all-major` means in a toolkit. The newest gets PTX too.
Targets default_targets(const Toolkit& toolkit, bool every_minor);

Targets targets_for_gpus(const std::vector<Capability>& gpus);

/// Replaces each wanted target with the nearest that the toolkit can build. Each change adds a warning.
Targets within_toolkit(const Targets& wanted, const Toolkit& toolkit, std::vector<std::string>& warnings);

}  // namespace gpudibs::toolchain
