#include "gpudibs/run.hpp"

#include "gpudibs/background.hpp"
#include "jobs/command.hpp"
#include "jobs/queue_launcher.hpp"
#include "jobs/several_machines.hpp"
#include "jobs/state_folder.hpp"
#include "platform/child.hpp"
#include "platform/environment.hpp"
#include "platform/path.hpp"
#include "platform/process.hpp"
#include "platform/system.hpp"
#include "supervisor/acquire.hpp"
#include "supervisor/job_environment.hpp"
#include "supervisor/start.hpp"

namespace gpudibs {
namespace {

/// Makes a folder for the job, adds it and a result file to `variables`, and returns the folder's path. The
/// path is empty if the folder can't be made.
std::string add_own_folder(Environment& variables) {
  if (platform::get_env("GPUDIBS_RESULT")) return "";  // this run is part of a job that has a folder
  JobSpec spec{.result = "/dev/null"};
  try {
    jobs::give_own_folder(spec, jobs::run_folder_name());
    if (const std::error_code error = platform::make_directories(spec.dir))
      throw jobs::cannot_write(spec.dir, error);
    variables.emplace_back("GPUDIBS_JOB_DIR", spec.dir);
  } catch (const Error&) {
    spec = {.result = "/dev/null"};
  }
  variables.emplace_back("GPUDIBS_RESULT", spec.result);
  return spec.dir;
}

std::error_code run_without_gpu(const Run& job) {
  Environment variables = supervisor::remembering_outer(environment(Decision()));
  add_own_folder(variables);
  return platform::execute(jobs::runnable(job.command), variables);
}

std::error_code run_with(const claims::Grant& grant, const Run& job, const Options& options) {
  claims::RecordFile& claim = claims::file_of(*grant.claim);
  Environment variables = supervisor::remembering_outer(
      supervisor::job_environment(grant.decision, job.naming, supervisor::claim_variables(grant, options)));
  jobs::keep_default_port_if_spread(variables, job.command);
  if (job.on_start) job.on_start(grant.decision);
  const std::string dir = add_own_folder(variables);
  supervisor::hand_over(run_supervisor, claim, platform::own_pid(), options, dir);

  // With copies of the locks, the job keeps its claim even if the supervisor is killed.
  const std::vector<platform::File> locks = claim.inheritable_locks();
  const std::error_code error = platform::execute(jobs::runnable(job.command), variables);
  claim.set_owned(true);  // exec failed, so withdraw the claim on return, which ends the supervisor
  return error;
}

}  // namespace

std::error_code run(const Request& request, const Run& job, const Options& options) {
  platform::require(platform::Ability::claims);
  // Report a command that can't run now, not after a wait in the queue.
  if (const std::error_code error = jobs::check_command(job.command)) return error;
  validate_for_job(request, job.terms);
  if (request.count == 0) return run_without_gpu(job);
  claims::ClaimRequest wanted = jobs::claim_request_of({.command = job.command, .terms = job.terms}, request);
  wanted.draft.process = wanted.requester.process;
  try {
    return run_with(acquire(std::move(wanted), job.timeout, options), job, options);
  } catch (const Error& error) {
    if (!job.fallback || !calls_for_fallback(error)) throw;
    if (job.on_start) job.on_start({.summary = error.what()});
    return run_without_gpu(job);
  }
}

}  // namespace gpudibs
