#pragma once

#include "gpudibs/probe.hpp"
#include "model/probe_result.hpp"
#include "model/site.hpp"

namespace gpudibs {

/// From GPUDIBS_SITE or, for this machine, from /etc/gpudibs.json if that is there. Throws an InputError that
/// names the file.
Site load_site(const Options& options);

/// Marks the GPUs that are reserved, and warns of an entry that names none.
void apply_site(ProbeResult& result, const Site& site);

}  // namespace gpudibs
