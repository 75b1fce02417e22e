#pragma once

#include "gpudibs/decision.hpp"
#include "gpudibs/machine.hpp"
#include "gpudibs/probe.hpp"

namespace gpudibs {

/// All that `gpudibs status` shows.
struct Status {
  Machine machine{};
  Decision next_pick{};  ///< what a plain `pick` would take
};

Status status(const Options& options = {});

}  // namespace gpudibs
