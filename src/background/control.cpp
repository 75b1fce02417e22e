#include "background/control.hpp"

#include "base/strings.hpp"
#include "jobs/state_folder.hpp"
#include "platform/environment.hpp"
#include "platform/process.hpp"
#include "platform/wait.hpp"
#include "supervisor/attached.hpp"

namespace gpudibs::background {
namespace {

void stop_if_orphaned(const jobs::JobFile& record) {
  const StoredJob job = record.read();
  const Progress& progress = job.progress;
  if (job.state() != JobState::running || !platform::local_pid(progress.process)) return;
  if (platform::is_running(progress.supervisor) || platform::is_running(progress.standby)) return;
  supervisor::stop_orphan({.first = progress.process, .claim = progress.claim, .leads_group = true},
                          job.spec.terms.grace);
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
  for (auto id = ids.rbegin(); id != ids.rend(); ++id) {
    for (const jobs::JobFile& record : Handle::open(*id).live_records()) record.mark_cancelled();
  }
  for (const bool waits : {false, true}) {
    for (const std::string& id : ids) {
      if (!platform::exists(jobs::record_path(id.substr(0, id.find('.')))))
        continue;  // a foreground sweep has ended
      Handle job = Handle::open(id);
      for (const jobs::JobFile& record : job.live_records()) waits ? stop_if_orphaned(record) : record.wake();
      while (waits && (!has_ended(job.read().state) || !job.live_records().empty())) pause_for(job, options);
    }
  }
}

void move_to_front(const Handle& job) {
  job.file().mark_first();
  job.file().wake();
  const platform::Instant end = platform::after(Seconds(1));
  const auto is_queued = [](const StoredJob& now) {
    return now.state() == JobState::waiting && now.progress.met == now.spec.after.size();
  };
  while (job.file().is_marked_first() && is_queued(job.file().read()) && platform::Clock::now() < end)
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
