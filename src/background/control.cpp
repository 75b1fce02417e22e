#include "background/control.hpp"

#include "base/strings.hpp"
#include "jobs/state_folder.hpp"
#include "platform/environment.hpp"
#include "platform/path.hpp"
#include "platform/process.hpp"
#include "platform/wait.hpp"

namespace gpudibs::background {
namespace {

/// A sweep in the foreground is not, once it has ended.
bool still_listed(const std::string& id) {
  return platform::exists(jobs::record_path(id.substr(0, id.find('.'))));
}

/// A sweep that is killed meanwhile leaves its jobs to us.
void see_cancelled(Handle job, const Options& options) {
  for (auto live = job.live_records(); !live.empty() || !has_ended(job.read().state);
       live = job.live_records()) {
    for (const jobs::JobFile& record : live) record.mark_cancelled();
    for (const jobs::JobFile& record : live) jobs::stop_if_orphaned(record);
    pause_for(job, options);
  }
}

}  // namespace

void pause_for(const Handle& job, const Options& options) {
  const platform::File ended = job.watch();
  platform::wait_for_any({&ended}, platform::after(platform::Deadline::tick_period));
  if (options.on_tick) options.on_tick();
}

Job wait_for_end(Handle& job, const Options& options) {
  Job now = job.read();
  for (; !has_ended(now.state); now = job.read()) pause_for(job, options);
  return now;
}

void cancel(const std::vector<std::string>& ids, const Options& options) {
  // All are marked before any is stopped, or one that waits would start in the place of another.
  for (const std::string& id : ids) Handle::open(id);
  for (const std::string& id : ids) Handle::open(id).forbid_start();
  for (const std::string& id : std::vector(ids.rbegin(), ids.rend())) {
    for (const jobs::JobFile& record : Handle::open(id).live_records()) record.mark_cancelled();
  }
  for (const std::string& id : ids) {
    for (const jobs::JobFile& record :
         still_listed(id) ? Handle::open(id).live_records() : std::vector<jobs::JobFile>())
      record.wake();
  }
  for (const std::string& id : ids) {
    if (still_listed(id)) see_cancelled(Handle::open(id), options);
  }
}

void move_to_front(const Handle& job) {
  job.file().mark_first();
  job.file().wake();
  const platform::Instant end = platform::after(Seconds(1));
  const auto is_queued = [](const StoredJob& now) {
    return now.state() == JobState::waiting && now.progress.met == now.spec.after.size();
  };
  while (job.file().is_marked_first() && is_queued(job.file().read()) && platform::SteadyClock::now() < end)
    platform::wait_for_any({}, platform::after(Seconds(0.005)));
}

std::vector<std::string> ids_to_wait_for() {
  const std::string own = platform::get_env("GPUDIBS_JOB").value_or("");
  const auto own_number = text::to_integer<unsigned>(own.substr(0, own.find('.')));
  const bool in_job = own_number && platform::exists(jobs::record_path(std::to_string(*own_number)));
  const std::string parent =
      in_job ? Handle::open(std::to_string(*own_number)).file().read().spec.parent : "";
  std::vector<std::string> ids;
  for (const std::string& id : jobs::job_ids()) {
    const std::optional<Handle> job = Handle::open_listed(id);
    const JobSpec spec = job ? job->file().read().spec : JobSpec();
    if (!job || (spec.sweep && spec.sweep->foreground)) continue;
    const bool may_wait_for_us =
        text::to_integer<unsigned>(id) >= own_number || id == parent.substr(0, parent.find('.'));
    if (!in_job || !may_wait_for_us || spec.parent == own) ids.push_back(id);
  }
  return ids;
}

}  // namespace gpudibs::background
