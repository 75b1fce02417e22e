#pragma once

#include <string>

#include "platform/child.hpp"

// Commands and shell lines that name their own GPUs, as in `CUDA_VISIBLE_DEVICES=0,1 python train.py`.
namespace gpudibs::jobs {

/// Throws InputError if the command sets CUDA_VISIBLE_DEVICES or the like, whether before its program,
/// through `env`, or in a shell's `-c`. The error suggests the equivalent gpudibs request.
void refuse_own_mask(const platform::Command& command);

/// How many different GPUs a shell line names; 0 if it names none.
int count_named_gpus(const std::string& line);

/// Rewrites a shell line's assignments to CUDA_VISIBLE_DEVICES and the like, so that they select the job's
/// claimed GPUs. The claim must have as many GPUs as the line names.
std::string on_claimed_gpus(std::string line);

}  // namespace gpudibs::jobs
