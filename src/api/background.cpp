#include "gpudibs/background.hpp"

#include "background/control.hpp"
#include "background/submit.hpp"
#include "jobs/command.hpp"
#include "jobs/frozen_copy.hpp"
#include "jobs/state_folder.hpp"
#include "platform/environment.hpp"
#include "platform/system.hpp"
#include "sweep/run.hpp"

namespace gpudibs {

using background::Handle;

std::string submit(const Request& request, const Submission& job, const Options& options) {
  platform::require(platform::Ability::claims);
  jobs::require_runnable(job.command);
  Submission wanted = job;
  wanted.needs_gpu = background::needs_claim(request, job);
  JobSpec spec = background::make_spec(request, wanted, options);
  if (job.freeze) spec.frozen = jobs::freeze_project(jobs::make_subfolder("frozen"), options);
  try {
    return background::submit_new({spec}, job.first, {}, job.on_warning, options);
  } catch (const Error&) {
    jobs::discard_frozen(spec.frozen);
    throw;
  }
}

// The checks come first, so that a sweep that is refused leaves no folder behind.
std::string submit(const Request& request, const JobList& jobs, const Sweep& settings, const Submission& job,
                   const Options& options) {
  sweeps::check_sweep(request, jobs, settings);
  const std::string folder = settings.out.value_or(jobs.default_folder());
  const JobSpec checked = background::make_spec(
      request, {.after = job.after, .needs_gpu = false, .after_any = job.after_any}, options);
  background::queue_key_of(checked, options);
  if (!platform::get_env("GPUDIBS_OUTER")) sweeps::make_feed(request, jobs, folder, settings, options);
  sweeps::OpenSweep sweep = sweeps::open_new_sweep(folder, request, jobs, settings, options);
  const StoredJob stored{background::make_sweep_spec(request, sweep, settings, job, options),
                         {.sweep = SweepProgress{.total = jobs.size()}}};
  return background::submit_new(stored, false, std::move(sweep.lock), job.on_warning, options);
}

std::size_t clear_jobs() {
  return background::clear_ended_jobs();
}

void cancel_jobs(const std::vector<std::string>& ids, const Options& options) {
  background::cancel(background::expand_ids(ids), options);
}

std::vector<Job> wait_for_jobs(const std::vector<std::string>& ids, const Options& options) {
  const std::vector<std::string> named = background::expand_ids(ids);
  background::refuse_own_job(named);
  std::vector<Job> ended;
  for (const std::string& id : ids.empty() ? background::ids_to_wait_for() : named) {
    std::optional<Handle> job = ids.empty() ? Handle::open_listed(id) : Handle::open(id);
    if (job) ended.push_back(background::wait_for_end(*job, options));
  }
  return ended;
}

void read_log(const std::string& id, const std::function<void(std::string_view)>& take, bool follow,
              const Options& options) {
  const std::vector<std::string> ids = id.empty() ? jobs::job_ids() : background::expand_ids({id});
  if (ids.empty()) throw InputError("you have no jobs on this host");
  for (const std::string& one : id.empty() ? std::vector{ids.back()} : ids)
    background::copy_log(Handle::open(one), take, follow, options);
}

}  // namespace gpudibs
