#pragma once

#include "gpudibs/decision.hpp"
#include "platform/child.hpp"

namespace gpudibs::jobs {

/// Removes PET_MASTER_PORT from a job's variables if the job may span several machines, since each machine
/// would choose another port. It may if its command, a shell script that the command names, or PET_NNODES
/// gives torchrun an `nnodes` other than 1.
void keep_default_port_if_spread(Environment& variables, const platform::Command& command);

}  // namespace gpudibs::jobs
