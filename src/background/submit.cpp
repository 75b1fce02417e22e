#include "background/submit.hpp"

#include "background/handle.hpp"
#include "base/strings.hpp"
#include "jobs/command.hpp"
#include "jobs/queue_launcher.hpp"
#include "jobs/state_folder.hpp"
#include "model/job_table.hpp"
#include "model/request.hpp"
#include "platform/environment.hpp"
#include "platform/path.hpp"
#include "probe/probe.hpp"
#include "supervisor/acquire.hpp"
#include "supervisor/job_environment.hpp"
#include "supervisor/start.hpp"

namespace gpudibs::background {

bool needs_claim(const Request& request, const Submission& job) {
  if (!job.needs_gpu) validate_for_job({.count = 0}, job.terms);
  // A job that runs `gpudibs sweep` or `gpudibs wait` gets no GPU by default: a sweep makes its own claims,
  // and a wait would hold a GPU that the awaited jobs need.
  const platform::Command words = jobs::without_assignments(job.command);
  const bool manages_jobs = words.size() > 1 && platform::base_name(words[0]) == "gpudibs" &&
                            (words[1] == "sweep" || words[1] == "wait");
  return job.needs_gpu && (!manages_jobs || may_end_early(job.terms) || !given_options(request).empty());
}

JobSpec make_spec(const Request& request, const Submission& job, const Options& options) {
  if (job.retries < 0) throw InputError("--retries must be 0 or more");
  validate_for_job(request, job.terms);
  validate(job.terms);
  const std::string directory = platform::real_path(".").value_or("");
  JobSpec spec{.command = job.command,
               .program = jobs::program_of(job.command, directory),
               .directory = directory,
               .request = job.needs_gpu ? std::optional(request) : std::nullopt,
               .wants = job.needs_gpu ? describe(request) : "",
               .saved_machine = supervisor::source_for_child(options),
               .naming = job.naming,
               .terms = job.terms,
               .retries = job.retries,
               .submitted = std::chrono::system_clock::now(),
               .parent = platform::get_env("GPUDIBS_JOB").value_or(""),
               .notify = job.notify};
  for (const bool any_end : {false, true}) {
    for (const std::string& id : expand_ids(any_end ? job.after_any : job.after))
      spec.after.push_back({Handle::open(id).id(), any_end});
  }
  return spec;
}

std::string program_of_sweep(const JobList& jobs, const std::string& directory) {
  if (jobs.table().lines.empty()) return jobs::program_of(jobs.command(0), directory);
  const std::string line = jobs.command_line(0);
  const std::vector<std::string_view> words = text::words(line);
  return jobs::program_of({words.begin(), words.end()}, directory);
}

JobSpec make_sweep_spec(const Request& request, const sweeps::OpenSweep& sweep, const Sweep& settings,
                        const Submission& job, const Options& options) {
  const JobTable& table = sweep.jobs.table();
  std::vector<std::string> command{"gpudibs", "sweep"};
  if (!table.source.empty()) command.emplace_back(platform::base_name(table.source));
  if (!table.pattern.empty() && !table.growing) {
    command.insert(command.end(), {"--out", sweep.folder.name(), "--"});
    command.insert(command.end(), table.pattern.begin(), table.pattern.end());
  }
  JobSpec spec = make_spec(request,
                           {.command = command,
                            .after = job.after,
                            .naming = settings.naming,
                            .terms = settings.terms,
                            .after_any = job.after_any,
                            .retries = settings.retries,
                            .notify = settings.notify},
                           options);
  spec.program = program_of_sweep(sweep.jobs, spec.directory);
  spec.dir = sweep.folder.path();
  spec.frozen = sweep.frozen;
  spec.sweep = {.folder = spec.dir,
                .list = sweep.list,
                .salt = sweep.salt,
                .jobs = settings.jobs,
                .on_slurm = settings.on == Scheduler::slurm,
                .sbatch_args = settings.sbatch_args,
                .auto_memory = settings.auto_memory,
                .again = settings.again,
                .sort = settings.sort};
  return spec;
}

Sweep settings_of(const JobSpec& spec) {
  const SweepSpec sweep = spec.sweep.value_or(SweepSpec());
  return {.out = sweep.folder,
          .jobs = sweep.jobs,
          .retries = spec.retries,
          .naming = spec.naming,
          .on = sweep.on_slurm ? Scheduler::slurm : Scheduler::local,
          .sbatch_args = sweep.sbatch_args,
          .terms = spec.terms,
          .auto_memory = sweep.auto_memory,
          .again = sweep.again,
          .sort = sweep.sort};
}

std::optional<std::string> queue_key_of(const JobSpec& spec, const Options& options) {
  if (saved_source(options) && !supervisor::source_for_child(options))
    throw InputError("a background job needs its saved machine in a file");
  const std::optional<Request> request = spec.request_to_claim();
  if (!request || spec.sweep || !supervisor::outer_environment().empty()) return std::nullopt;
  return make_waiter(jobs::claim_request_of(spec, *request), options).queue_key();
}

Pending write_down(const StoredJob& job, Order order, platform::File sweep_lock, const Options& options) {
  order.options = supervisor::options_for_child(options);
  const std::string path = jobs::record_path(order.id);
  jobs::JobFile file = jobs::JobFile::create(path, job);
  if (const std::error_code error = platform::sync_file(path)) throw jobs::cannot_write(path, error);
  return {std::move(file), std::move(order), std::move(sweep_lock)};
}

void hand_to_supervisor(const Pending& job, LogoutPlan& plan, const Warn& warn) {
  platform::Files files{&job.file.file()};
  if (job.sweep_lock) files.push_back(&job.sweep_lock);
  try {
    supervisor::start_detached(run_supervisor, job.order, files, plan.wrapper);
  } catch (const Error&) {
    if (std::exchange(plan.wrapper, {}).empty()) throw;
    supervisor::start_detached(run_supervisor, job.order, files);
    plan.warning =
        "systemd will end this job when you log out, and your service manager did not take it. See why with "
        "`systemd-run --user --scope true`";
  }
  if (warn && !plan.warning.empty()) warn(std::exchange(plan.warning, ""));
}

std::string submit_new(StoredJob job, bool first, platform::File sweep_lock, const Warn& warn,
                       const Options& options) {
  const std::optional<std::string> queue_key = queue_key_of(job.spec, options);
  if (options.on_tick) options.on_tick();  // the caller's last chance to abort by throwing
  std::string id = jobs::take_next_id(options);
  try {
    if (!job.spec.sweep) jobs::give_own_folder(job.spec, id);
    const Pending pending =
        write_down(job, {.task = Order::Task::job, .id = id, .first = first, .queue_key = queue_key},
                   std::move(sweep_lock), options);
    LogoutPlan logout = plan_for_logout();
    hand_to_supervisor(pending, logout, warn);
  } catch (const Error&) {
    jobs::remove_job(id);
    throw;
  }
  return id;
}

}  // namespace gpudibs::background
