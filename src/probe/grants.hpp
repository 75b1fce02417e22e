#pragma once

#include "model/probe_result.hpp"

namespace gpudibs {

/// Grid Engine and Torque grant GPUs without setting a mask. If no mask is set, this hides the devices
/// outside the grant, or warns that the grant is ambiguous. Ordinals stay, since CUDA still shows all GPUs.
void apply_scheduler_grant(ProbeResult& result);

}  // namespace gpudibs
