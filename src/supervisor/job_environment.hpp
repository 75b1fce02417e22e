#pragma once

#include <optional>
#include <string>

#include "claims/queue/grant.hpp"
#include "gpudibs/probe.hpp"
#include "model/job.hpp"

namespace gpudibs::supervisor {

/// The file that `options` name to be read in place of the real GPUs, as a path that a child can open.
/// Nothing if there is none, or it is a pipe.
std::optional<std::string> source_for_child(const Options& options);

/// The variables that a job gets with a claim, besides the GPU mask. They show it the same machine and claims
/// as we see, and keep it within its share of a GPU.
Environment claim_variables(const claims::Grant& grant, const Options& options);

/// The variables that tell a job with a log its id, its own folder and where to write its result.
Environment record_variables(const std::string& id, const JobSpec& spec);

/// All the variables for a claim: its GPU mask, and then `of_claim`, which come from `claim_variables`.
Environment job_environment(const Decision& decision, Naming naming, const Environment& of_claim);

/// Adds GPUDIBS_OUTER, which saves the values that `variables` had outside the job, so that they can be
/// restored for a job that this job submits.
Environment remembering_outer(Environment variables);

/// Variables with their values, or nothing for one that is unset.
using Changes = std::vector<std::pair<std::string, std::optional<std::string>>>;
Changes outer_environment();

}  // namespace gpudibs::supervisor
