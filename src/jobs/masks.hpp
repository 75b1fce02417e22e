#pragma once

#include <string>

#include "platform/child.hpp"

// Commands and shell lines that name their own GPUs, as in `CUDA_VISIBLE_DEVICES=0,1 python train.py`.
namespace gpudibs::jobs {

/// Throws InputError, with the request that means the same, if the command names its own GPUs. It may do so
/// before its program, through `env`, or in a shell's `-c`.
void refuse_own_mask(const platform::Command& command);

/// How many different GPUs a shell line names; 0 if it names none.
int count_named_gpus(const std::string& line);

/// The line with its claim's GPUs in place of those that it names. The claim must have as many.
std::string on_claimed_gpus(std::string line);

}  // namespace gpudibs::jobs
