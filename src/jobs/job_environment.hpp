#pragma once

#include <optional>
#include <string>

#include "claims/queue/grant.hpp"
#include "gpudibs/probe.hpp"

namespace gpudibs::jobs {

/// The saved machine that `options` name, as another process can find it.
std::optional<std::string> source_for_child(const Options& options);

/// The variables that a job gets with a claim, besides the mask. They let it see the same machine and claims
/// as we do, and keep it out of other jobs' way.
Environment claim_variables(const claims::Grant& grant, const Options& options);

/// For a job whose output goes to a file, which people follow.
Environment log_variables();

/// The mask, and then those.
Environment job_environment(const Decision& decision, Naming naming, const Environment& of_claim);

}  // namespace gpudibs::jobs
