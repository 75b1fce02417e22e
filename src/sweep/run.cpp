#include "sweep/run.hpp"

#include "base/format.hpp"
#include "base/unicode.hpp"
#include "jobs/command.hpp"
#include "jobs/frozen_copy.hpp"
#include "jobs/masks.hpp"
#include "model/request.hpp"
#include "platform/path.hpp"
#include "platform/system.hpp"
#include "supervisor/acquire.hpp"
#include "sweep/report.hpp"
#include "sweep/script.hpp"
#include "sweep/slurm/commands.hpp"

namespace gpudibs::sweeps {
namespace {

/// `options`, with an `on_tick` that also rewrites results.csv and the timeline as jobs end.
Options reporting(const SweepState& sweep, Options options) {
  static constexpr Seconds period{2};
  options.on_tick = [&sweep, tick = options.on_tick, next = platform::Instant(),
                     reported = std::optional<std::size_t>()]() mutable {
    if (tick) tick();
    const platform::Instant start = platform::SteadyClock::now();
    if (start < next || std::exchange(reported, sweep.attempts_ended()) == sweep.attempts_ended()) return;
    next = platform::after(period);
    try {
      write_report(sweep.folder());
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
      // The sweep goes on, since the journal has the outcomes. If the final report fails too, that error is
      // shown.
    }
    next = platform::after(std::max<Seconds>(period, (platform::SteadyClock::now() - start) * 50));
  };
  return options;
}

Feed feed_for(const Request& request, const std::string& folder, const Sweep& settings,
              const Options& options, bool detached) {
  if (settings.on == Scheduler::slurm)
    return {.gres = {{std::nullopt,
                      slurm::gres_for(request, slurm::requested_clusters(settings.sbatch_args), options)}}};
  const std::string name = "sweep " + text::printable(platform::base_name(folder));
  const claims::ClaimRequest wanted = make_claim_request(request, claims::Purpose::job, name, settings.terms);
  return {detached ? make_detached_waiter(wanted, options) : make_waiter(wanted, options)};
}

}  // namespace

void check_sweep(const Request& request, const JobList& jobs, const Sweep& settings) {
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
  if (jobs.table().lines.empty()) jobs::refuse_own_mask(jobs.command(0));
  if (settings.on == Scheduler::slurm || !jobs.table().lines.empty()) return;
  const platform::Command first = jobs::without_assignments(jobs.command(0));
  const platform::Command last = jobs::without_assignments(jobs.command(jobs.size() - 1));
  if (first.empty() || last.empty() || first.front() == last.front()) jobs::require_runnable(jobs.command(0));
}

Feed make_feed(const Request& request, const JobList& jobs, const std::string& folder, const Sweep& settings,
               const Options& options, bool detached) {
  Feed feed = feed_for(request, folder, settings, options, detached);
  for (const auto& [count, index] : counts_of_lines(jobs)) {
    Request own = request;
    own.count = count;
    if (own.count == request.count && feed.waiter) continue;
    try {
      const Feed of_line = feed_for(own, folder, settings, options, detached);
      if (!of_line.waiter) feed.gres[count] = of_line.gres.at(std::nullopt);
    } catch (const NoDeviceError& error) {
      throw NoDeviceError(text::format("job {} names its own GPUs, and {}", index + 1, error.cause()),
                          error.remedy());
    }
  }
  return feed;
}

OpenSweep open_new_sweep(const std::string& folder, const Request& request, const JobList& jobs,
                         const Sweep& settings, const Options& options) {
  OpenSweep sweep = open_sweep(folder, jobs, platform::real_path(".").value_or(""), request.count);
  if (settings.freeze) sweep.frozen = jobs::freeze_project(sweep.folder.path("/.frozen"), options);
  return sweep;
}

SweepReport run_sweep(const OpenSweep& sweep, Feed feed, Sweep settings, supervisor::Main main,
                      const Options& options) {
  // Slurm takes a time limit in whole minutes, and applies its own grace period.
  if (const std::optional<Seconds> limit = settings.terms.time_limit; limit && !feed.waiter)
    settings.sbatch_args.push_back(
        text::format("--time={}", std::chrono::ceil<std::chrono::minutes>(*limit).count()));
  SweepState state(sweep, settings);
  // A growing sweep's folder is deleted at its end, so no report is written there.
  const bool is_kept = sweep.caller == nullptr;
  if (feed.waiter) {
    for (const std::string& warning : feed.waiter->machine().warnings)
      state.notify("warning: " + warning, true);
    run_locally(state, std::move(*feed.waiter), main, is_kept ? reporting(state, options) : options);
  } else {
    run_on_slurm(state, feed.gres, reporting(state, options));
  }
  SweepReport report = is_kept ? write_report(sweep.folder) : read_report(sweep.folder);
  if (std::optional<std::string> remark = jobs::bring_back_files(sweep.frozen))
    report.warnings.push_back(std::move(*remark));
  report.skipped = state.skipped();
  report.stopped = state.stop_signal() != 0;
  return report;
}

}  // namespace gpudibs::sweeps
