#include "gpudibs/background.hpp"

#include "background/control.hpp"
#include "background/submit.hpp"
#include "base/format.hpp"
#include "base/unicode.hpp"
#include "jobs/command.hpp"
#include "jobs/state_folder.hpp"
#include "model/request_options.hpp"
#include "platform/environment.hpp"
#include "platform/path.hpp"
#include "platform/system.hpp"
#include "sweep/run.hpp"

namespace gpudibs {
namespace {

using background::Handle;

bool may_end_early(const Terms& terms) {
  return terms.yield || terms.time_limit || terms.release_if_idle;
}

/// A sweep makes its own claims, and `wait` would hold a GPU that the jobs which it waits for need.
bool only_manages_jobs(const Request& request, const Submission& job) {
  const platform::Command words = jobs::without_assignments(job.command);
  return words.size() > 1 && platform::base_name(words[0]) == "gpudibs" &&
         (words[1] == "sweep" || words[1] == "wait") && to_words(request).empty() &&
         !may_end_early(job.terms);
}

void copy_log(Handle handle, const std::function<void(std::string_view)>& take, bool follow,
              const Options& options) {
  std::string piece(64_KiB, '\0');
  for (platform::File log;; background::pause_for(handle, options)) {
    const Job job = handle.read();
    if (!log) log = platform::File::open(job.log, platform::File::Mode::read);
    // One of a sweep's jobs has no log until it starts.
    if (!log && (!handle.is_in_sweep() || (job.started && has_ended(job.state))))
      throw InputError(text::format("can't read {}: {}", text::printable(job.log), log.error().message()));
    while (const std::size_t count = log ? log.read(piece).count : 0) take({piece.data(), count});
    if (!follow || has_ended(job.state)) return;
  }
}

}  // namespace

std::string submit(const Request& request, const Submission& job, const Options& options) {
  platform::require(platform::Ability::claims);
  jobs::require_runnable(job.command);
  if (!job.needs_gpu && may_end_early(job.terms))
    throw InputError("a job that needs no GPU has no claim that could end early");
  Submission wanted = job;
  wanted.needs_gpu = job.needs_gpu && !only_manages_jobs(request, job);
  return background::submit_new({background::make_spec(request, wanted, options)}, job.first, {},
                                job.on_warning, options);
}

// What can be refused is refused before the folder is made.
std::string submit(const Request& request, const JobList& jobs, const Sweep& settings, const Submission& job,
                   const Options& options) {
  sweeps::check_sweep(request, jobs, settings);
  const std::string folder = settings.out.value_or(jobs.default_folder());
  const JobSpec checked = background::make_spec(
      request, {.after = job.after, .needs_gpu = false, .after_any = job.after_any}, options);
  background::queue_key_of(checked, options);
  if (!platform::get_env("GPUDIBS_OUTER")) sweeps::make_feed(request, folder, settings, options);
  sweeps::OpenSweep sweep = sweeps::open_sweep(folder, jobs, checked.directory, request.count);
  const StoredJob stored{background::make_sweep_spec(request, sweep, settings, job, options),
                         {.sweep = SweepProgress{.total = jobs.size()}}};
  return background::submit_new(stored, false, std::move(sweep.lock), job.on_warning, options);
}

std::vector<Job> list_jobs() {
  return background::read_all_jobs();
}

std::size_t clear_jobs() {
  std::size_t cleared = 0;
  for (const std::string& id : jobs::job_ids()) {
    std::optional<Handle> job = Handle::open_listed(id);
    if (!job || !job->live_records().empty()) continue;
    jobs::remove_job(id);
    ++cleared;
  }
  jobs::remove_empty_run_folders();
  return cleared;
}

void cancel_jobs(const std::vector<std::string>& ids, const Options& options) {
  background::cancel(background::expand_ids(ids), options);
}

std::vector<Job> wait_for_jobs(const std::vector<std::string>& ids, const Options& options) {
  const std::vector<std::string> named = background::expand_ids(ids);
  const std::string own = platform::get_env("GPUDIBS_JOB").value_or("");
  for (const std::string& id : named) {
    if (Handle::open(id).id() == own || own.starts_with(id + '.'))
      throw InputError(text::format("job {} would wait for itself", id));
  }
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
    copy_log(Handle::open(one), take, follow, options);
}

}  // namespace gpudibs
