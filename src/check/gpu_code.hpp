#pragma once

#include <optional>
#include <vector>

#include "base/errors.hpp"
#include "binary/target.hpp"
#include "check/compatibility.hpp"

// Whether a file's or a package's GPU code suits a machine, given what is known of the package.
namespace gpudibs {

/// If the package in `target` loads just one of its libraries, chosen by CUDA version, removes all other
/// files from `target.files`.
void keep_files_in_use(binary::Target& target);

/// The newest CUDA release that programs on this machine can use.
std::optional<int> loadable_release(const Machine& machine);

/// The NVIDIA GPUs that are not hidden, as by CUDA_VISIBLE_DEVICES.
std::vector<const Device*> gpus_to_judge(const Machine& machine);

Judgement judge_on(const binary::Target& target, const Device& gpu, std::optional<int> release);

/// A warning if the target is a framework whose installed build can't use this machine's kind of GPU.
std::optional<Problem> lacks_gpu_support(const binary::Target& target, const Machine& machine);

}  // namespace gpudibs
