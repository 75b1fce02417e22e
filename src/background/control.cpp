#include "background/control.hpp"

#include <algorithm>
#include <map>

#include "base/format.hpp"
#include "base/unicode.hpp"
#include "jobs/frozen_copy.hpp"
#include "jobs/state_folder.hpp"
#include "platform/environment.hpp"
#include "platform/wait.hpp"

namespace gpudibs::background {
namespace {

/// Waits for a cancelled job to end. If the job is a sweep whose process was killed, also stops those of the
/// sweep's jobs that still run.
void see_cancelled(Handle& job, const Options& options) {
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
  if (ids.empty()) return;
  // One handle serves all the ids in turn, since there can be more jobs than a process may open files.
  Handle job = Handle::open(ids.front());
  for (const std::string& id : ids) job.switch_to(id);
  const auto for_each = [&](const std::vector<std::string>& in_order, const auto& act) {
    for (const std::string& id : in_order) {
      if (!jobs::is_listed(id)) continue;
      job.switch_to(id);
      act();
    }
  };
  // Mark all the jobs as cancelled before waking any supervisor to act on it. Otherwise a waiting job that is
  // about to be cancelled could start on the GPUs that a stopped one frees.
  for_each(ids, [&] { job.forbid_start(); });
  for_each({ids.rbegin(), ids.rend()},
           [&] { std::ranges::for_each(job.live_records(), &jobs::JobFile::mark_cancelled); });
  for_each(ids, [&] { std::ranges::for_each(job.live_records(), &jobs::JobFile::wake); });
  for_each(ids, [&] { see_cancelled(job, options); });
}

std::size_t clear_ended_jobs() {
  std::size_t cleared = 0;
  // Whether a job that stays runs each frozen copy. A job that was queued again shares its copy.
  std::map<std::string, bool> is_needed;
  for (const std::string& id : jobs::job_ids()) {
    std::optional<Handle> job = Handle::open_listed(id);
    if (!job) continue;
    const bool stays = !job->live_records().empty();
    if (const JobSpec& spec = job->stored().spec; !spec.sweep)
      is_needed[spec.frozen] = is_needed[spec.frozen] || stays;
    if (stays) continue;
    jobs::remove_job(id);
    ++cleared;
  }
  for (const auto& [copy, needed] : is_needed) {
    if (!needed) jobs::discard_frozen(copy);
  }
  jobs::remove_empty_run_folders();
  return cleared;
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
  const bool in_job = jobs::JobId(own).number() && jobs::is_listed(own);
  const jobs::JobId parent(in_job ? Handle::open(jobs::JobId(own).record).stored().spec.parent : "");
  std::vector<std::string> ids;
  for (const std::string& id : jobs::job_ids()) {
    const std::optional<Handle> job = Handle::open_listed(id);
    if (!job || job->stored().spec.is_foreground()) continue;
    const bool may_wait_for_us = jobs::JobId(id).number() >= jobs::JobId(own).number() || id == parent.record;
    if (!in_job || !may_wait_for_us || job->stored().spec.parent == own) ids.push_back(id);
  }
  return ids;
}

void refuse_own_job(const std::vector<std::string>& ids) {
  const std::string own = platform::get_env("GPUDIBS_JOB").value_or("");
  for (const std::string& id : ids) {
    if (Handle::open(id).id() == own || own.starts_with(id + '.'))
      throw InputError(text::format("job {} would wait for itself", id));
  }
}

void copy_log(Handle handle, const std::function<void(std::string_view)>& take, bool follow,
              const Options& options) {
  std::string piece(64_KiB, '\0');
  for (platform::File log;; pause_for(handle, options)) {
    const Job job = handle.read();
    if (!log) log = platform::File::open(job.log, platform::File::Mode::read);
    // A job in a sweep has no log until it starts.
    if (!log && (!handle.is_in_sweep() || (job.started && has_ended(job.state))))
      throw InputError(text::format("can't read {}: {}", text::printable(job.log), log.error().message()));
    while (const std::size_t count = log ? log.read(piece).count : 0) take({piece.data(), count});
    if (!follow || has_ended(job.state)) return;
  }
}

}  // namespace gpudibs::background
