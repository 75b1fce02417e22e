#pragma once

#include <optional>
#include <string>

#include "gpudibs/probe.hpp"
#include "probe/needs.hpp"

namespace gpudibs {

/// The machine that `options` names, with the mask applied.
Machine read_machine(const Needs& needs, const Options& options);

/// The file of a saved machine, `demo_machine`, or nothing for this machine.
std::optional<std::string> saved_source(const Options& options);

/// GPUDIBS_DRIVER_TIMEOUT.
Seconds driver_timeout();

}  // namespace gpudibs
