#pragma once

#include <optional>
#include <string>

#include "gpudibs/probe.hpp"
#include "model/needs.hpp"
#include "model/probe_result.hpp"
#include "platform/deadline.hpp"

namespace gpudibs {

/// Reads this machine, or the saved one that `options` names, and applies the GPU mask and the site file.
ProbeResult probe_machine(const Needs& needs, const Options& options);

/// As `probe_machine`, but ignores the site file. `doctor` must work even when that file is broken.
ProbeResult probe_without_site(const Needs& needs, const Options& options);

inline Machine read_machine(const Needs& needs, const Options& options) {
  return probe_machine(needs, options).machine;
}

/// Makes every accessible device of a saved machine visible, whatever CUDA_VISIBLE_DEVICES and the like say.
ProbeResult unmasked(ProbeResult result);

/// Sets each device's Visibility from this process's environment, as it is now.
void apply_masks(ProbeResult& result, const Needs& needs, platform::Deadline& deadline);

/// Reads one healthy device's memory again, without reading the others. Nothing if its vendor can't.
std::optional<Memory> reread_memory(const Device& device, const Options& options);

/// The target whose code ROCm loads on an AMD GPU. Owners of cards that ROCm does not list make them pass for
/// a close relative, with HSA_OVERRIDE_GFX_VERSION.
std::optional<std::string> gfx_in_use(const Device& gpu);

/// A cache key that changes with the variables and options that decide which GPU an ordinal names.
std::string numbering_signature(const Options& options);

/// What `--from` or GPUDIBS_FROM names: a file or `demo_machine`. Nothing means the live machine.
std::optional<std::string> saved_source(const Options& options);

/// How long a driver may take to answer: GPUDIBS_DRIVER_TIMEOUT, or 30 s.
Seconds driver_timeout();

/// The duration in an environment variable, or else in `otherwise`. Throws InputError unless it is above 0.
Seconds timeout_from(const char* variable, const char* otherwise);

}  // namespace gpudibs
