#pragma once

#include "model/probe_result.hpp"

namespace gpudibs {

/// Grid Engine and Torque grant GPUs without setting a mask. Where none is set, this hides the devices
/// outside such a grant, or warns if it does not plainly name GPUs here. Ordinals stay, since CUDA still
/// shows them all.
void apply_scheduler_grant(ProbeResult& result);

}  // namespace gpudibs
