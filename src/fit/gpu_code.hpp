#pragma once

#include <optional>
#include <vector>

#include "base/errors.hpp"
#include "binary/target.hpp"
#include "fit/compatibility.hpp"
#include "packages/fault.hpp"

// Whether a file's or a package's GPU code suits a machine, given what is known of the package.
namespace gpudibs {

/// If the package in `target` loads just one of its libraries, chosen by CUDA version, removes all other
/// files from `target.files`.
void keep_files_in_use(binary::Target& target);

/// Reads the file, folder or package called `name`, and applies `keep_files_in_use`. Throws InputError.
binary::Target read_files_in_use(const std::string& name, const Options& options);

/// Whether the target is a package that is known to have been built without CUDA.
bool is_without_cuda(const binary::Target& target);

/// How to install a build of the target that suits these GPUs and this driver, if its package is known.
std::optional<packages::Fix> how_to_get_build(const binary::Target& target,
                                              const std::vector<Capability>& gpus,
                                              std::optional<int> release);

/// The newest CUDA release that programs on this machine can use.
std::optional<int> loadable_release(const Machine& machine);

/// The NVIDIA GPUs that are not hidden, as by CUDA_VISIBLE_DEVICES.
std::vector<const Device*> gpus_to_judge(const Machine& machine);

/// The visible GPUs of the vendors for which the target has code. If there are none, NVIDIA's or else AMD's.
std::vector<const Device*> gpus_to_judge(const Machine& machine, const binary::Target& target);

Judgement judge_on(const binary::Target& target, const Device& gpu, std::optional<int> release);

/// A warning if the target is a framework whose installed build can't use this machine's kind of GPU.
std::optional<Problem> lacks_gpu_support(const binary::Target& target, const Machine& machine);

}  // namespace gpudibs
