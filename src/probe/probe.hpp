#pragma once

#include <optional>
#include <string>

#include "gpudibs/probe.hpp"
#include "model/needs.hpp"
#include "model/probe_result.hpp"
#include "platform/deadline.hpp"

namespace gpudibs {

/// The machine that `options` names, with the mask applied.
ProbeResult probe_machine(const Needs& needs, const Options& options);

/// For `doctor`, which must work although the site file is broken.
ProbeResult probe_without_site(const Needs& needs, const Options& options);

inline Machine read_machine(const Needs& needs, const Options& options) {
  return probe_machine(needs, options).machine;
}

/// A saved machine, on which this process's environment has no bearing.
ProbeResult read_unmasked(const std::string& path, const Options& options);
ProbeResult unmasked(ProbeResult result);

/// Sets each device's Visibility from this process's environment, as it is now.
void apply_masks(ProbeResult& result, const Needs& needs, platform::Deadline& deadline);

/// The memory of a healthy device of this machine again, without reading the others. Nothing if its vendor
/// can't do that.
std::optional<Memory> reread_memory(const Device& device, const Options& options);

/// Changes whenever the machine, or the meaning of an ordinal on it, may have.
std::string numbering_signature(const Options& options);

/// The file of a saved machine, `demo_machine`, or nothing for this machine.
std::optional<std::string> saved_source(const Options& options);

/// GPUDIBS_DRIVER_TIMEOUT.
Seconds driver_timeout();

}  // namespace gpudibs
