#include "gpudibs/sweep.hpp"

#include <algorithm>

#include "api/acquire.hpp"
#include "base/format.hpp"
#include "base/names.hpp"
#include "jobs/slurm/commands.hpp"
#include "jobs/sweep/schedulers.hpp"
#include "jobs/sweep/timeline.hpp"
#include "model/machine.hpp"
#include "model/request.hpp"
#include "platform/child.hpp"
#include "platform/path.hpp"

namespace gpudibs {
namespace {

void check_settings(const Sweep& settings) {
  if (settings.jobs && *settings.jobs < 1) throw InputError("--jobs must be at least 1");
  if (settings.retries < 0) throw InputError("--retries must be 0 or more");
  if (settings.out == "") throw InputError("--out is empty");
  if (settings.on == Scheduler::local && !settings.sbatch_args.empty())
    throw InputError("--sbatch-arg needs --on slurm");
  if (settings.on == Scheduler::slurm && settings.naming == Naming::uuids)
    throw InputError("Slurm can't express --uuid, since it names the GPUs itself");
  validate(settings.terms);
  if (settings.on == Scheduler::slurm && (settings.terms.yield || settings.terms.release_if_idle))
    throw InputError("Slurm can't express --yield or --release-if-idle",
                     "Ask for a partition whose jobs can be pre-empted");
}

/// Slurm counts in minutes, and has a grace of its own.
Sweep with_slurm_time_limit(Sweep settings) {
  if (const std::optional<Seconds> limit = settings.terms.time_limit)
    settings.sbatch_args.push_back(
        text::format("--time={}", std::chrono::ceil<std::chrono::minutes>(*limit).count()));
  return settings;
}

/// A typo should not fail a thousand times.
void check_program(const JobList& jobs) {
  const std::string program = jobs.command(0).front();
  if (program != jobs.command(jobs.size() - 1).front()) return;
  if (const std::error_code error = platform::check_executable(program))
    throw InputError(text::format("can't run {}: {}", text::quote(program), error.message()));
}

SweepReport write_report(const jobs::SweepState& sweep) {
  jobs::Timeline timeline;
  SweepReport report = sweep.report([&](const jobs::JournalEntry& attempt) { timeline.add(attempt); });
  const std::string path = sweep.folder() + "/timeline.svg";
  if (const std::error_code error = platform::write_file(path, timeline.draw(sweep.jobs())))
    throw jobs::cannot_write(path, error);
  return report;
}

}  // namespace

// What can be refused is refused before the folder is made.
SweepReport sweep(const Request& request, const JobList& jobs, const Sweep& settings,
                  const Options& options) {
  validate(request);
  check_settings(settings);
  if (settings.on == Scheduler::slurm) {
    const std::string gres =
        slurm::gres_for(request, slurm::requested_clusters(settings.sbatch_args), options);
    const Sweep limited = with_slurm_time_limit(settings);
    jobs::SweepState state(jobs, limited);
    jobs::run_on_slurm(state, gres, options);
    return write_report(state);
  }
  check_program(jobs);
  const std::string name =
      "sweep " + text::printable(platform::base_name(settings.out.value_or(jobs.default_folder())));
  claims::Waiter waiter =
      make_waiter(make_claim_request(request, claims::Purpose::job, name, settings.terms), options);
  jobs::SweepState state(jobs, settings);
  for (const std::string& warning : waiter.machine().warnings) state.notify("warning: " + warning, true);
  jobs::run_locally(state, waiter, options);
  return write_report(state);
}

std::size_t SweepReport::count(JobState state) const {
  return static_cast<std::size_t>(std::ranges::count(jobs, state, &JobResult::state));
}

std::vector<std::string> log_tail(const SweepReport& report, std::size_t index, std::size_t lines) {
  const auto log =
      platform::File::open(report.folder + "/logs/" + report.jobs.at(index).log, platform::File::Mode::read);
  std::string end(16_KiB, '\0');
  end.resize(log.read_at(minus(log.info().size, end.size()), end).count);
  std::vector<std::string> tail;
  for (const std::string_view line : text::words(end, "\n")) {
    // Of a progress bar, only its last state.
    if (const auto states = text::words(line, "\r"); !states.empty())
      tail.push_back(text::printable(text::plain_text(states.back())));
  }
  tail.erase(tail.begin(), tail.end() - static_cast<long>(std::min(lines, tail.size())));
  return tail;
}

std::string_view to_string(JobState state) {
  return Names<JobState, 5>{"state", {"waiting", "running", "done", "failed", "interrupted"}}.of(state);
}

}  // namespace gpudibs
