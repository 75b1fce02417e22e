// `submit --again`.

#include <algorithm>
#include <map>

#include "background/control.hpp"
#include "background/submit.hpp"
#include "base/format.hpp"
#include "base/unicode.hpp"
#include "jobs/command.hpp"
#include "jobs/state_folder.hpp"
#include "platform/path.hpp"

namespace gpudibs {
namespace {

using background::Handle;

struct Chosen {
  std::string id;
  StoredJob job;
  std::optional<std::string> queue_key{};
  platform::File sweep_lock{};
};

/// Version 1 of the record has no `dir`, and no request either.
bool can_run_again(const JobSpec& spec) {
  return !spec.dir.empty() && !(spec.sweep && spec.sweep->foreground);
}

std::vector<Chosen> interrupted_jobs(const background::Warn& warn) {
  std::vector<Chosen> chosen;
  const auto is_chosen = [&](const Dependency& earlier) {
    return std::ranges::count(chosen, earlier.id.substr(0, earlier.id.find('.')), &Chosen::id) > 0;
  };
  for (const std::string& id : jobs::job_ids()) {
    const std::optional<Handle> handle = Handle::open_listed(id);
    const StoredJob job = handle ? handle->file().read() : StoredJob();
    const bool waited_in_vain =
        job.progress.outcome.ending == Ending::dependency && std::ranges::any_of(job.spec.after, is_chosen);
    if (job.state() != JobState::interrupted && !waited_in_vain) continue;
    if (can_run_again(job.spec)) {
      chosen.push_back({id, job});
    } else if (warn) {
      warn(text::format("job {} is left out, since its record does not hold all that it was started with",
                        id));
    }
  }
  return chosen;
}

std::vector<Chosen> named_jobs(const Resubmission& wanted) {
  std::vector<Chosen> chosen;
  for (const std::string& id : background::expand_ids(wanted.ids)) {
    const Handle handle = Handle::open(id);
    const StoredJob job = handle.file().read();
    if (handle.is_in_sweep())
      throw InputError(text::format("job {} is one of a sweep's", id),
                       "Queue the sweep again, which skips the jobs that are done");
    if (!can_run_again(job.spec))
      throw InputError(text::format("the record of job {} does not hold all that it was started with", id),
                       "Submit its command anew");
    if (job.state() == JobState::running) throw InputError(text::format("job {} is running", id));
    if (job.state() == JobState::waiting && (!wanted.first || job.spec.sweep))
      throw InputError(text::format("job {} is still waiting", id),
                       job.spec.sweep ? "" : "With --first, it moves to the front");
    if (std::ranges::count(chosen, id, &Chosen::id) == 0) chosen.push_back({id, job});
  }
  std::ranges::sort(chosen, {}, [](const Chosen& one) { return std::pair(one.id.size(), one.id); });
  return chosen;
}

Options options_for(const JobSpec& spec, Options options) {
  if (spec.saved_machine) options.from = spec.saved_machine;
  return options;
}

/// Refuses what would not be the same job, and takes a sweep's folder.
void prepare(Chosen& chosen, const Options& options) {
  JobSpec& spec = chosen.job.spec;
  if (!platform::is_directory(spec.directory))
    throw InputError(
        text::format("the folder of job {}, {}, has gone", chosen.id, text::printable(spec.directory)));
  const std::optional<JobList> list =
      spec.sweep ? std::optional(sweeps::Folder::open(spec.sweep->folder).load_list(spec.sweep->list))
                 : std::nullopt;
  const std::string program = list ? background::program_of_sweep(*list, spec.directory)
                                   : jobs::program_of(spec.command, spec.directory);
  if (program != spec.program) {
    throw InputError(
        text::format("job {} ran {}, and would now run {}", chosen.id, text::printable(spec.program),
                     program.empty() ? "nothing" : text::printable(program)),
        "Jobs take your present environment, so activate the one that it had");
  }
  // A request's files are relative to the job's folder, where only its supervisor is.
  if (spec.request && spec.request->binaries.empty())
    chosen.queue_key = background::queue_key_of(spec, options_for(spec, options));
  if (!spec.sweep || !list) return;
  sweeps::OpenSweep sweep =
      sweeps::open_sweep(spec.sweep->folder, *list, spec.directory, spec.request.value_or(Request()).count);
  spec.sweep->salt = sweep.salt;
  spec.sweep->again = spec.sweep->again && !chosen.job.progress.outcome.started;
  chosen.sweep_lock = std::move(sweep.lock);
}

/// A dependency that was met, and has been cleared since, is dropped.
void check_dependencies(Chosen& chosen) {
  std::vector<Dependency> kept;
  const std::vector<Dependency>& after = chosen.job.spec.after;
  for (std::size_t at = 0; at < after.size(); ++at) {
    if (platform::exists(jobs::record_path(after[at].id.substr(0, after[at].id.find('.'))))) {
      kept.push_back(after[at]);
    } else if (at >= chosen.job.progress.met) {
      throw InputError(text::format("job {} waits for job {}, which was cleared", chosen.id, after[at].id),
                       "Submit its command anew");
    }
  }
  chosen.job.spec.after = std::move(kept);
}

/// A job that was done gets a new id, so that its result stays. Those that depend on it follow.
std::vector<std::string> assign_ids(std::vector<Chosen>& chosen, const Options& options) {
  std::vector<std::string> ids;
  std::map<std::string, std::string> new_ids;
  for (Chosen& one : chosen) {
    JobSpec& spec = one.job.spec;
    for (Dependency& earlier : spec.after) {
      if (const auto found = new_ids.find(earlier.id); found != new_ids.end()) earlier.id = found->second;
    }
    const bool was_done = one.job.state() == JobState::done;
    ids.push_back(was_done ? new_ids[one.id] = jobs::take_next_id(options) : one.id);
    if (was_done && !spec.sweep) jobs::give_own_folder(spec, ids.back());
  }
  return ids;
}

}  // namespace

std::vector<std::string> submit_again(const Resubmission& wanted, const Options& options) {
  const platform::File lock = jobs::lock_records(options);
  std::vector<Chosen> chosen = wanted.ids.empty() ? interrupted_jobs(wanted.on_warning) : named_jobs(wanted);
  for (Chosen& one : chosen) {
    if (!has_ended(one.job.state())) continue;
    check_dependencies(one);
    prepare(one, options);
  }

  std::vector<std::string> ids = assign_ids(chosen, options);

  // Each job that goes first goes before the last that did, so those are queued from the end. A job's record
  // must be there before the supervisor of one that depends on it starts, so then all are written beforehand.
  std::vector<std::optional<background::Pending>> pending(chosen.size());
  const auto write = [&](std::size_t at) {
    if (pending[at] || !has_ended(chosen[at].job.state())) return;
    const JobSpec& spec = chosen[at].job.spec;
    background::Pending& job = pending[at].emplace(background::write_down(
        ids[at], {spec, {.sweep = chosen[at].job.progress.sweep}}, options_for(spec, options)));
    job.order.dir = spec.directory;
    job.order.first = wanted.first;
    job.order.queue_key = chosen[at].queue_key;
    job.sweep_lock = std::move(chosen[at].sweep_lock);
  };
  for (std::size_t at = 0; wanted.first && at < chosen.size(); ++at) write(at);
  for (std::size_t step = 0; step < chosen.size(); ++step) {
    const std::size_t at = wanted.first ? chosen.size() - 1 - step : step;
    write(at);
    if (const std::optional<background::Pending> job = std::exchange(pending[at], std::nullopt)) {
      background::hand_to_supervisor(*job, step == 0 ? wanted.on_warning : nullptr);
    } else {
      background::move_to_front(Handle::open(ids[at]));
    }
  }
  return ids;
}

}  // namespace gpudibs
