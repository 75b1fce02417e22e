#include "gpudibs/run.hpp"

#include "jobs/acquire.hpp"
#include "jobs/job_environment.hpp"
#include "jobs/supervisor.hpp"
#include "platform/child.hpp"
#include "platform/process.hpp"
#include "platform/system.hpp"

namespace gpudibs {
namespace {

std::error_code run_without_gpu(const Run& job, const Error& why) {
  const Decision nothing{.summary = why.what()};
  if (job.on_start) job.on_start(nothing);
  return platform::execute(job.command, environment(nothing));
}

std::error_code run_with(const claims::Grant& grant, const Run& job, const Options& options) {
  claims::RecordFile& claim = claims::file_of(*grant.claim);
  const Environment variables =
      jobs::job_environment(grant.decision, job.naming, jobs::claim_variables(grant, options));
  if (job.on_start) job.on_start(grant.decision);
  jobs::start_detached_supervisor(claim, platform::own_pid(), options);
  // With a copy of the lock, the job keeps its claim even if the supervisor is killed.
  const platform::File lock = platform::inheritable_copy(claim.locked_file());
  const std::error_code error = platform::execute(job.command, variables);
  claim.set_owned(true);  // withdrawing it ends the supervisor
  return error;
}

}  // namespace

std::error_code run(const Request& request, const Run& job, const Options& options) {
  if (job.command.empty()) throw InputError("there is no command to run");
  platform::require(platform::Ability::claims);
  // A typo should not wait its turn.
  if (const std::error_code error = platform::check_executable(job.command.front())) return error;
  claims::ClaimRequest wanted =
      make_claim_request(request, claims::Purpose::job, claims::command_label(job.command), job.terms);
  wanted.draft.process = wanted.requester.process;
  try {
    return run_with(acquire(std::move(wanted), job.timeout, options), job, options);
  } catch (const Error& error) {
    if (!job.fallback || !calls_for_fallback(error)) throw;
    return run_without_gpu(job, error);
  }
}

}  // namespace gpudibs
