// `submit --again`, which queues ended jobs anew, with the commands and options that were saved for them.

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
using jobs::JobId;

struct Chosen {
  std::string id;
  StoredJob job;
  std::optional<std::string> queue_key{};
  platform::File sweep_lock{};
  bool needs_record = has_ended(job.state());
  std::optional<background::Pending> pending{};
};

std::vector<Chosen> interrupted_jobs(const background::Warn& warn) {
  std::vector<Chosen> chosen;
  const auto is_chosen = [&](const Dependency& earlier) {
    return std::ranges::count(chosen, JobId(earlier.id).record, &Chosen::id) > 0;
  };
  for (const std::string& id : jobs::job_ids()) {
    const std::optional<Handle> handle = Handle::open_listed(id);
    const StoredJob job = handle ? handle->stored() : StoredJob();
    const bool waited_in_vain =
        job.progress.outcome.ending == Ending::dependency && std::ranges::any_of(job.spec.after, is_chosen);
    if (job.state() != JobState::interrupted && !waited_in_vain) continue;
    if (job.spec.is_for_supervisor()) {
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
    const StoredJob& job = handle.stored();
    if (handle.is_in_sweep())
      throw InputError(text::format("job {} is one of a sweep's", id),
                       "Queue the sweep again, which skips the jobs that are done");
    if (!job.spec.is_for_supervisor())
      throw InputError(text::format("the record of job {} does not hold all that it was started with", id),
                       "Submit its command anew");
    if (job.state() == JobState::running) throw InputError(text::format("job {} is running", id));
    if (job.state() == JobState::waiting && (!wanted.first || job.spec.sweep))
      throw InputError(text::format("job {} is still waiting", id),
                       job.spec.sweep ? "" : "With --first, it moves to the front");
    if (std::ranges::count(chosen, id, &Chosen::id) == 0) chosen.push_back({id, job});
  }
  std::ranges::sort(chosen, {}, [](const Chosen& one) { return JobId(one.id).number(); });
  return chosen;
}

Options options_for(const JobSpec& spec, Options options) {
  if (spec.saved_machine) options.from = spec.saved_machine;
  return options;
}

/// Readies a job to be queued again. Throws InputError if its working directory has gone, or its command
/// would now start a different executable. For a sweep, also locks the sweep's output folder.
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
  // The paths in `binaries` are relative to the job's working directory. So a request that has any is checked
  // later, by the job's supervisor process, which runs in that directory.
  if (spec.request && spec.request->binaries.empty())
    chosen.queue_key = background::queue_key_of(spec, options_for(spec, options));
  if (!spec.sweep || !list) return;
  sweeps::OpenSweep sweep =
      sweeps::open_sweep(spec.sweep->folder, *list, spec.directory, spec.request.value_or(Request()).count);
  spec.sweep->salt = sweep.salt;
  spec.sweep->again = spec.sweep->again && !chosen.job.progress.outcome.started;
  chosen.sweep_lock = std::move(sweep.lock);
}

/// Handles dependencies on jobs that have since been removed from the user's list: drops those that were
/// already satisfied, and throws InputError for any that was not.
void check_dependencies(Chosen& chosen) {
  std::vector<Dependency> kept;
  const std::vector<Dependency>& after = chosen.job.spec.after;
  for (std::size_t at = 0; at < after.size(); ++at) {
    if (jobs::is_listed(after[at].id)) {
      kept.push_back(after[at]);
    } else if (at >= chosen.job.progress.met) {
      throw InputError(text::format("job {} waits for job {}, which was cleared", chosen.id, after[at].id),
                       "Submit its command anew");
    }
  }
  chosen.job.spec.after = std::move(kept);
}

/// Gives a new id to each job that had succeeded, so that its earlier result stays under the old id. The
/// chosen jobs that depend on such a job are changed to depend on the new id.
void assign_ids(std::vector<Chosen>& chosen, const Options& options) {
  std::map<std::string, std::string> new_ids;
  for (Chosen& one : chosen) {
    if (one.job.state() != JobState::done) continue;
    one.id = new_ids.emplace(one.id, jobs::take_next_id(options)).first->second;
    if (!one.job.spec.sweep) jobs::give_own_folder(one.job.spec, one.id);
  }
  for (Chosen& one : chosen) {
    for (Dependency& earlier : one.job.spec.after) {
      const JobId id(earlier.id);
      if (new_ids.contains(id.record)) earlier.id = new_ids[id.record] + id.member;
    }
  }
}

void write_new_record(Chosen& chosen, bool first, const Options& options) {
  if (!std::exchange(chosen.needs_record, false)) return;
  const JobSpec& spec = chosen.job.spec;
  StoredJob fresh{spec};
  // Reset a sweep's count of done jobs to 0. Other processes take 0 to mean that the sweep has not yet
  // decided which of its done jobs to run again.
  if (const auto& counts = chosen.job.progress.sweep) fresh.progress.sweep = {.total = counts->total};
  const Order order{.task = Order::Task::job,
                    .id = chosen.id,
                    .dir = spec.directory,
                    .first = first,
                    .queue_key = chosen.queue_key};
  chosen.pending =
      background::write_down(fresh, order, std::move(chosen.sweep_lock), options_for(spec, options));
}

}  // namespace

std::vector<std::string> submit_again(const Resubmission& wanted, const Options& options) {
  const platform::File lock = jobs::lock_records(options);
  std::vector<Chosen> chosen = wanted.ids.empty() ? interrupted_jobs(wanted.on_warning) : named_jobs(wanted);
  for (Chosen& one : chosen) {
    if (!one.needs_record) continue;
    check_dependencies(one);
    prepare(one, options);
  }
  assign_ids(chosen, options);
  std::vector<std::string> ids;
  std::ranges::transform(chosen, std::back_inserter(ids), &Chosen::id);

  background::LogoutPlan logout = background::plan_for_logout();
  // Each job is put at the head of the queue in turn, so going backwards keeps their order.
  if (wanted.first) std::ranges::reverse(chosen);
  for (Chosen& one : chosen) {
    // A job's supervisor process reads the saved state of the job's dependencies as it starts. So first reset
    // any dependency that is also being queued again, or the supervisor would see its previous run.
    for (const Dependency& earlier : one.job.spec.after) {
      const auto found = std::ranges::find(chosen, JobId(earlier.id).record, &Chosen::id);
      if (found != chosen.end()) write_new_record(*found, wanted.first, options);
    }
    write_new_record(one, wanted.first, options);
    if (const std::optional<background::Pending> job = std::exchange(one.pending, std::nullopt)) {
      background::hand_to_supervisor(*job, logout, wanted.on_warning);
    } else {
      background::move_to_front(Handle::open(one.id));
    }
  }
  return ids;
}

}  // namespace gpudibs
