#pragma once

#include <string>

#include "claims/store/folder.hpp"
#include "gpudibs/decision.hpp"
#include "gpudibs/probe.hpp"

namespace gpudibs::jobs {

/// What a child needs to see the same machine and the same claims as we do.
Environment inherited_settings(const claims::FolderLocation& folder, const Options& options);

/// All the variables that a job gets with a claim.
Environment job_environment(const Decision& decision, const std::string& claim_id, Naming naming,
                            const Environment& inherited);

}  // namespace gpudibs::jobs
