#pragma once

#include "model/probe_result.hpp"

namespace gpudibs {

/// Grid Engine and Torque assign GPUs to a job without setting CUDA_VISIBLE_DEVICES. If no such variable is
/// set, this hides the other GPUs, or warns that the assignment is ambiguous. The devices keep their
/// ordinals, since CUDA still shows all GPUs.
void apply_scheduler_grant(ProbeResult& result);

}  // namespace gpudibs
