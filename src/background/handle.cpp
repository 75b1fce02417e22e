#include "background/handle.hpp"

#include <algorithm>
#include <map>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "claims/queue/user_queue.hpp"
#include "claims/rules/forecast.hpp"
#include "claims/store/folder_store.hpp"
#include "jobs/result_file.hpp"
#include "jobs/state_folder.hpp"
#include "platform/path.hpp"
#include "platform/process.hpp"
#include "platform/uptime.hpp"
#include "probe/probe.hpp"
#include "sweep/report.hpp"

namespace gpudibs::background {
namespace {

using jobs::JobId;

InputError no_such_job(std::string_view id) {
  return InputError("there is no job " + text::quote(id) + " on this host", "`gpudibs jobs` lists them");
}

/// Whether a sweep that is going on may yet make another attempt at one of its jobs.
bool may_run_again(JobState state, const sweeps::History::Job& job, const StoredJob& sweep) {
  if (!has_ended(state) || !job.latest) return false;
  // A sweep that has counted no job as done may still be starting, and may yet rerun a job done earlier.
  if (state == JobState::done) return sweep.progress.sweep.value_or(SweepProgress()).done == 0;
  const bool is_of_this_run =
      sweep.progress.outcome.started && job.latest->outcome.ended >= sweep.progress.outcome.started;
  return !is_of_this_run || job.latest->outcome.ending == Ending::gave_way ||
         (state == JobState::failed && job.failures <= sweep.spec.retries);
}

struct PlaceInQueue {
  std::size_t number;
  std::optional<Time> starts_by;
};

/// The place in the queue of each process that waits for GPUs, by pid.
std::map<int, PlaceInQueue> read_places(const std::optional<std::string>& saved_machine) {
  std::map<int, PlaceInQueue> places;
  try {
    claims::FolderStore store(
        ProbeResult{saved_machine ? probe_without_site({}, {.from = saved_machine}).machine : Machine()});
    const Seconds now = platform::uptime();
    const claims::Records waiters =
        claims::all_waiters(store, claims::read_all(store, claims::RecordKind::claim), now);
    const auto starts =
        claims::forecast_starts(waiters, claims::read_all(store, claims::RecordKind::head), now);
    for (std::size_t at = 0; at < waiters.size(); ++at) {
      const std::optional<Seconds> start = starts[at];
      places[waiters[at].process.value_or(ProcessId()).pid] = {
          at + 1, start ? std::optional(platform::to_time_of_day(*start)) : std::nullopt};
    }
  } catch (const Error&) {
    places.clear();  // jobs can still be listed without their places
  }
  return places;
}

std::size_t index_in(const JobList& list, const std::string& id) {
  const JobId parts(id);
  const std::size_t index = text::to_integer<std::size_t>(parts.member.substr(1)).value_or(0) - 1;
  if (index < list.size()) return index;
  throw InputError(text::format("there is no job {}: sweep {} has {}", text::quote(id), parts.record,
                                text::count_of(list.size(), "job")));
}

}  // namespace

Job job_of(const std::string& id, const StoredJob& stored) {
  const JobSpec& spec = stored.spec;
  const Outcome& outcome = stored.progress.outcome;
  const bool ended = has_ended(stored.state());
  Job job{.id = id,
          .state = stored.state(),
          .command = spec.command,
          .directory = spec.directory,
          .wants = spec.wants,
          .gpus = outcome.gpus,
          .submitted = spec.submitted,
          .started = outcome.started,
          .ended = ended && outcome.ending != Ending::lost && outcome.ended != Time()
                       ? std::optional(outcome.ended)
                       : std::nullopt,
          .exit_status = ended ? outcome.status : std::nullopt,
          .peak_memory = outcome.peak,
          .note = ended || stored.progress.waits_for.empty() ? note_of(outcome) : stored.progress.waits_for,
          .log = id.empty() ? "" : jobs::log_path(id),
          .label = spec.terms.label,
          .cause = ended ? cause_of(outcome) : std::nullopt,
          .dir = spec.dir,
          .progress = stored.progress.sweep};
  if (ended && !spec.result.empty()) job.results = jobs::read_result_file(spec.result, job.note);
  if (ended && job.progress)
    job.progress = {job.progress->total, job.progress->done, 0, job.progress->failed};
  return job;
}

Handle Handle::open(const std::string& id) {
  const JobId parts(id);
  std::optional<jobs::JobFile> file =
      parts.number() ? jobs::JobFile::open(jobs::record_path(id)) : std::nullopt;
  if (!file) throw no_such_job(id);
  Handle handle(id, std::move(*file));
  if (parts.member.empty()) return handle;

  const std::optional<SweepSpec>& sweep = handle.stored_.spec.sweep;
  if (!sweep)
    throw InputError(
        text::format("there is no job {}, since job {} is not a sweep", text::quote(id), parts.record));
  sweeps::Folder folder = sweeps::Folder::open(sweep->folder);
  const JobList list = folder.load_list(sweep->list);
  handle.member_.emplace(
      Member{std::move(folder), list, sweeps::keys_of(list, sweep->salt), index_in(list, id)});
  return handle;
}

void Handle::switch_to(const std::string& id) {
  if (member_ && !JobId(id).member.empty() && JobId(id).record == JobId(id_).record) {
    member_->index = index_in(member_->list, id);
    id_ = id;
  } else if (id != id_) {
    *this = open(id);
  }
}

std::optional<Handle> Handle::open_listed(const std::string& id) {
  std::optional<jobs::JobFile> file = jobs::JobFile::open(jobs::record_path(id));
  if (!file) return std::nullopt;
  Handle handle(id, std::move(*file));
  if (!handle.stored_.spec.is_foreground() || !handle.live_records().empty()) return handle;
  jobs::remove_job(id);
  return std::nullopt;
}

/// Whether `trial`, a job found in this sweep's folder, belongs to this sweep. A running sweep owns all the
/// jobs in its folder, and an ended one only those that it started.
bool Handle::answers_for(const StoredJob& trial) const {
  return !has_ended(stored_.state()) || trial.spec.parent == JobId(id_).record;
}

Job Handle::read() {
  // `submit --again` replaces the job's state file with a new one, so open that.
  if (file_.file().info().deleted) {
    if (auto newer = jobs::JobFile::open(jobs::record_path(id_))) file_ = std::move(*newer);
  }
  stored_ = file_.read();
  return member_ ? read_member(*member_) : job_of(id_, stored_);
}

Job Handle::read_member(Member& member) {
  const StoredJob& sweep = stored_;
  const std::uint64_t key = member.keys[member.index];
  std::map<std::uint64_t, jobs::JobFile> record;
  if (std::optional<jobs::JobFile> file = jobs::JobFile::open(member.folder.record_path(key));
      file && answers_for(file->read()))
    record.emplace(key, std::move(*file));
  member.history.read(sweeps::Journal(member.folder, sweeps::Journal::Access::read));
  sweeps::History own{.jobs = {{key, member.history.jobs[key]}}};
  sweeps::add_records(own, member.folder, record);
  const sweeps::History::Job& known = own.jobs[key];
  const Outcome outcome = known.latest.value_or(JournalEntry()).outcome;
  JobResult result = sweeps::result_of(known, member.folder);

  if (!has_ended(sweep.state()) && !known.cancelled && may_run_again(result.state, known, sweep))
    result = {.log = result.log};
  if (has_ended(sweep.state()) && (result.state == JobState::waiting || !sweep.progress.outcome.started))
    result = {.state = sweep.state() == JobState::cancelled ? JobState::cancelled : JobState::interrupted,
              .note = "its sweep ended first"};

  const bool has_begun = result.state != JobState::waiting && outcome.started;
  return {.id = id_,
          .state = result.state,
          .command = member.list.command(member.index),
          .directory = sweep.spec.directory,
          .wants = sweep.spec.wants,
          .gpus = result.gpus,
          .submitted = sweep.spec.submitted,
          .started = has_begun ? outcome.started : std::nullopt,
          .ended = result.duration ? std::optional(outcome.ended) : std::nullopt,
          .exit_status = result.exit_status,
          .peak_memory = result.peak_memory,
          .note = result.note,
          .log = result.log.empty() ? "" : member.folder.path("/logs/" + result.log),
          .label = member.list.name(member.index),
          .cause = result.cause,
          .dir = result.dir.empty() ? "" : member.folder.own_folder(result.dir),
          .results = result.results};
}

std::vector<jobs::JobFile> Handle::live_records() {
  std::vector<jobs::JobFile> live;
  stored_ = file_.read();
  if (!member_ && !has_ended(stored_.state())) {
    if (std::optional<jobs::JobFile> own = jobs::JobFile::open(jobs::record_path(id_)))
      live.push_back(std::move(*own));
    return live;
  }
  const std::optional<SweepSpec>& sweep = stored_.spec.sweep;
  if (!sweep || !platform::exists(sweep->folder + "/journal")) return live;
  for (auto& [key, record] : sweeps::Folder::open(sweep->folder).records()) {
    const StoredJob trial = record.read();
    const bool is_meant = answers_for(trial) && (!member_ || key == member_->keys[member_->index]);
    if (is_meant && !has_ended(trial.state())) live.push_back(std::move(record));
  }
  return live;
}

void Handle::forbid_start() {
  if (!member_) return;
  const auto& member = *member_;
  if (has_ended(read().state) || has_ended(stored_.state())) return;
  const std::string list = stored_.spec.sweep.value_or(SweepSpec()).list;
  sweeps::Journal(member.folder, sweeps::Journal::Access::append)
      .append({sweeps::cancellation(member.keys[member.index], list, member.index + 1)});
}

platform::File Handle::watch() const {
  return member_ ? platform::File() : platform::watch_if_running(stored_.progress.supervisor);
}

std::vector<std::string> expand_ids(const std::vector<std::string>& ids) {
  std::vector<std::string> single;
  for (const std::string& id : ids) {
    std::string_view last = id;
    const std::string_view first = text::take_until(last, '-');
    const std::string sweep(first.substr(0, first.find('.') + 1));  // `7.` for `7.1-4`, and empty for `3-5`
    if (last.starts_with(sweep)) last.remove_prefix(sweep.size());
    const auto from = text::to_integer<unsigned>(first.substr(sweep.size()));
    const auto to = text::to_integer<unsigned>(last);
    const std::size_t before = single.size();
    if (!from || !to) {
      single.push_back(id);
    } else if (sweep.empty()) {
      std::ranges::copy_if(jobs::job_ids(), std::back_inserter(single), [&](const std::string& listed) {
        return JobId(listed).number() >= from && JobId(listed).number() <= to;
      });
    } else {
      Handle::open(sweep + std::to_string(*to));
      for (unsigned number = *from; number <= *to; ++number) single.push_back(sweep + std::to_string(number));
    }
    if (single.size() == before) throw no_such_job(id);
  }
  return single;
}

}  // namespace gpudibs::background

std::vector<gpudibs::Job> gpudibs::list_jobs() {
  using namespace background;
  std::vector<Job> all;
  std::map<std::optional<std::string>, std::map<int, PlaceInQueue>> by_machine;
  for (const std::string& id : jobs::job_ids()) {
    const std::optional<Handle> handle = Handle::open_listed(id);
    if (!handle) continue;
    const StoredJob& stored = handle->stored();
    Job& job = all.emplace_back(job_of(id, stored));
    const bool is_stalled_sweep =
        job.state == JobState::running && job.progress && job.progress->running == 0;
    if (job.state != JobState::waiting && !is_stalled_sweep) continue;
    const auto [places, is_new] = by_machine.try_emplace(stored.spec.saved_machine);
    if (is_new) places->second = read_places(stored.spec.saved_machine);
    const auto found = places->second.find(stored.progress.supervisor.pid);
    if (found == places->second.end()) continue;
    if (!is_stalled_sweep) job.place = found->second.number;
    job.starts_by = found->second.starts_by;
  }
  return all;
}
