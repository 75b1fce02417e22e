#include "gpudibs/run.hpp"

#include <unistd.h>

#include "api/acquire.hpp"
#include "jobs/keeper.hpp"
#include "platform/child.hpp"

namespace gpudibs {
namespace {

template <class Kind>
bool is(const Error& error) {
  return dynamic_cast<const Kind*>(&error) != nullptr;
}

std::error_code as_code(int error) {
  return {error, std::generic_category()};
}

std::error_code run_without_gpu(const Run& job, const Error& why) {
  const Decision nothing{.summary = why.what()};
  if (job.on_start) job.on_start(nothing);
  return as_code(platform::execute(job.command, environment(nothing)));
}

std::error_code run_with(claims::Grant grant, const Run& job, const Options& options) {
  claims::RecordFile& claim = grant.posting;
  const Environment variables = job_environment(grant.decision, claim.record().id, job.naming,
                                                inherited_settings(claim.place(), options));
  if (job.on_start) job.on_start(grant.decision);
  claims::start_keeper(claim, ::getpid());
  const platform::Fd inherited = claims::lend_lock(claim);
  const int error = platform::execute(job.command, variables);
  claim.take_over();  // withdrawing it ends the keeper
  return as_code(error);
}

}  // namespace

std::error_code run(const Request& request, const Run& job, const Options& options) {
  if (job.command.empty()) throw InputError("there is no command to run");
  // A typo should not wait its turn.
  if (const int error = platform::why_not_executable(job.command.front())) return as_code(error);
  claims::ClaimRequest applicant =
      apply_for(request, claims::Purpose::job, claims::command_label(job.command));
  applicant.draft.process = platform::identify_process(::getpid());
  try {
    return run_with(acquire(std::move(applicant), job.timeout, options), job, options);
  } catch (const Error& error) {
    const bool no_gpu = is<NoDeviceError>(error) || is<DriverError>(error) || is<WaitTimeout>(error);
    if (!job.fallback || !no_gpu) throw;
    return run_without_gpu(job, error);
  }
}

}  // namespace gpudibs
