#pragma once

#include "gpudibs/probe.hpp"
#include "model/probe_result.hpp"
#include "model/site.hpp"

namespace gpudibs {

/// Reads the site file: GPUDIBS_SITE, or else /etc/gpudibs.json for the live machine. Throws InputError.
Site load_site(const Options& options);

/// Marks the GPUs that the site file reserves, and warns of an entry that names no GPU.
void apply_site(ProbeResult& result, const Site& site);

}  // namespace gpudibs
