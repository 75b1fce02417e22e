#include "gpudibs/sweep.hpp"

#include <algorithm>

#include "api/check_sweep.hpp"
#include "base/format.hpp"
#include "jobs/acquire.hpp"
#include "jobs/slurm/commands.hpp"
#include "jobs/sweep/results.hpp"
#include "jobs/sweep/schedulers.hpp"
#include "jobs/sweep/timeline.hpp"
#include "model/job.hpp"
#include "model/machine.hpp"
#include "model/request.hpp"
#include "platform/child.hpp"
#include "platform/path.hpp"
#include "platform/system.hpp"

namespace gpudibs {
namespace {

void check_settings(const Request& request, const Sweep& settings) {
  platform::require(platform::Ability::claims);
  validate(request);
  if (settings.auto_memory && (is_sized(request) || request.idle))
    throw InputError("--mem auto can't go with another size, or with --idle");
  if (settings.auto_memory && settings.on == Scheduler::slurm)
    throw InputError("Slurm can't express --mem auto");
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
  const auto write = [&](const std::string& path, const std::string& content) {
    if (const std::error_code error = platform::replace_file(path, content))
      throw jobs::cannot_write(path, error);
  };
  write(sweep.folder() + "/results.csv", jobs::results_csv(report, sweep.jobs()));
  write(sweep.folder() + "/timeline.svg", timeline.draw(sweep.jobs()));
  return report;
}

/// Options whose ticks keep the report up to date, for those who look at a sweep before it ends.
Options reporting(const jobs::SweepState& sweep, Options options) {
  static constexpr Seconds period{2};
  options.on_tick = [&sweep, tick = options.on_tick, next = platform::Instant(),
                     reported = std::optional<std::size_t>()]() mutable {
    if (tick) tick();
    const platform::Instant start = platform::Clock::now();
    if (start < next || std::exchange(reported, sweep.attempts_ended()) == sweep.attempts_ended()) return;
    next = platform::after(period);
    try {
      write_report(sweep);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
      // The journal has it all, so the jobs go on. If the last report fails too, that says why.
    }
    next = platform::after(std::max<Seconds>(period, (platform::Clock::now() - start) * 50));
  };
  return options;
}

claims::Waiter sweep_waiter(const Request& request, const JobList& jobs, const Sweep& settings,
                            const Options& options) {
  const std::string name =
      "sweep " + text::printable(platform::base_name(settings.out.value_or(jobs.default_folder())));
  return make_waiter(make_claim_request(request, claims::Purpose::job, name, settings.terms), options);
}

std::string sweep_gres(const Request& request, const Sweep& settings, const Options& options) {
  return slurm::gres_for(request, slurm::requested_clusters(settings.sbatch_args), options);
}

}  // namespace

void check_sweep(const Request& request, const JobList& jobs, const Sweep& settings, const Options& options) {
  check_settings(request, settings);
  if (settings.on == Scheduler::slurm) {
    sweep_gres(request, settings, options);
  } else {
    check_program(jobs);
    sweep_waiter(request, jobs, settings, options);
  }
}

// What can be refused is refused before the folder is made.
SweepReport sweep(const Request& request, const JobList& jobs, const Sweep& settings,
                  const Options& options) {
  check_settings(request, settings);
  if (settings.on == Scheduler::slurm) {
    const std::string gres = sweep_gres(request, settings, options);
    const Sweep limited = with_slurm_time_limit(settings);
    jobs::SweepState state(jobs, limited);
    jobs::run_on_slurm(state, gres, reporting(state, options));
    return write_report(state);
  }
  check_program(jobs);
  claims::Waiter waiter = sweep_waiter(request, jobs, settings, options);
  jobs::SweepState state(jobs, settings);
  for (const std::string& warning : waiter.machine().warnings) state.notify("warning: " + warning, true);
  jobs::run_locally(state, std::move(waiter), reporting(state, options));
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
  return job_state_names.of(state);
}

}  // namespace gpudibs
