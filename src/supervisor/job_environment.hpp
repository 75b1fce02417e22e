#pragma once

#include <optional>
#include <string>

#include "claims/queue/grant.hpp"
#include "gpudibs/probe.hpp"
#include "model/job.hpp"

namespace gpudibs::supervisor {

/// The saved machine that `options` name, as another process can find it.
std::optional<std::string> source_for_child(const Options& options);

/// The variables that a job gets with a claim, besides the mask. They let it see the same machine and claims
/// as we do, and keep it out of other jobs' way.
Environment claim_variables(const claims::Grant& grant, const Options& options);

/// The variables that tell a job with a log its id, its own folder and where to write its result.
Environment record_variables(const std::string& id, const JobSpec& spec);

/// All the variables for a claim: its GPU mask, and then `of_claim`, which come from `claim_variables`.
Environment job_environment(const Decision& decision, Naming naming, const Environment& of_claim);

/// Adds GPUDIBS_OUTER, which keeps what these variables were outside the job, for the jobs that it submits.
Environment remembering_outer(Environment variables);

/// Each variable of the present job's claim, with its value outside that job, or nothing if it was unset.
using Changes = std::vector<std::pair<std::string, std::optional<std::string>>>;
Changes outer_environment();

}  // namespace gpudibs::supervisor
