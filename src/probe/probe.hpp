#pragma once

#include <optional>
#include <string>

#include "gpudibs/probe.hpp"
#include "model/needs.hpp"

namespace gpudibs {

/// The machine that `options` names, with the mask applied.
Machine read_machine(const Needs& needs, const Options& options);

/// The memory of a healthy device of this machine again, at less cost than reading all. Nothing if it can't
/// be had so.
std::optional<Memory> reread_memory(const Device& device, const Options& options);

/// Changes whenever the machine, or the meaning of an ordinal on it, may have.
std::string numbering_signature(const Options& options);

/// The file of a saved machine, `demo_machine`, or nothing for this machine.
std::optional<std::string> saved_source(const Options& options);

/// GPUDIBS_DRIVER_TIMEOUT.
Seconds driver_timeout();

}  // namespace gpudibs
