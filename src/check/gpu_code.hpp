#pragma once

#include <optional>
#include <vector>

#include "base/errors.hpp"
#include "binary/target.hpp"
#include "check/compatibility.hpp"

// Whether a target's GPU code suits a machine, with what is known of its package.
namespace gpudibs {

/// Drops the files that a package would never load here.
void keep_files_in_use(binary::Target& target);

/// The newest CUDA release that programs on this machine can use.
std::optional<int> loadable_release(const Machine& machine);

/// NVIDIA's, inside the mask.
std::vector<const Device*> gpus_to_judge(const Machine& machine);

Judgement judge_on(const binary::Target& target, const Device& gpu, std::optional<int> release);

/// For a framework that has no support for the machine's GPUs.
std::optional<Problem> lacks_gpu_support(const binary::Target& target, const Machine& machine);

}  // namespace gpudibs
