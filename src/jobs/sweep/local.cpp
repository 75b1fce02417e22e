// A sweep on this machine. It keeps one place in the queue, and each job gets its own claim.

#include <algorithm>
#include <exception>
#include <list>

#include "base/format.hpp"
#include "claims/queue/wait.hpp"
#include "claims/store/record_file.hpp"
#include "claims/store/this_process.hpp"
#include "jobs/job_environment.hpp"
#include "jobs/supervisor.hpp"
#include "jobs/sweep/schedulers.hpp"
#include "model/machine.hpp"
#include "platform/lock.hpp"

#include "platform/wait.hpp"
#include "probe/probe.hpp"

namespace gpudibs::jobs {
namespace {

constexpr Seconds sample_period{0.25};

class LocalSweep {
 public:
  LocalSweep(SweepState& sweep, claims::Waiter& waiter, const Options& options)
      : sweep_(sweep), waiter_(waiter), options_(options), reporter_(options) {}

  void run() {
    sweep_.finish_resuming();
    while (!running_.empty() || (!winding_down() && (sweep_.next() || sweep_.orphans() > 0))) {
      try {
        step();
      } catch (const Error& error) {
        if (!failure_ && !running_.empty())
          sweep_.notify(text::format("{}. No more jobs start; {} may go on", error.what(), running_.size()),
                        true);
        if (!failure_) failure_ = std::current_exception();
      }
    }
    waiter_.leave();
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  struct Running {
    std::size_t index;
    Supervisor supervisor;
  };

  [[nodiscard]] bool winding_down() const { return stopped_ || failure_; }
  [[nodiscard]] std::size_t busy() const { return running_.size() + sweep_.orphans(); }

  std::optional<std::size_t> startable() {
    const std::optional<int> cap = sweep_.settings().jobs;
    return winding_down() || (cap && std::cmp_greater_equal(busy(), *cap)) ? std::nullopt : sweep_.next();
  }

  void step() {
    if (const int signal = stopped_ ? 0 : sweep_.stop_signal()) {
      stopped_ = true;
      for (const Running& job : running_) job.supervisor.stop(platform::Signal{signal});
      if (!running_.empty()) sweep_.notify("stopping " + text::count_of(running_.size(), "job"), true);
    }
    if (const std::optional<std::size_t> index = due_ ? startable() : std::nullopt) try_to_start(*index);
    pause();
    reap_ended();
    if (!failure_) sweep_.poll_orphans();
    sample_memory();
    sweep_.show_progress(busy());
    if (options_.on_tick) options_.on_tick();
  }

  void try_to_start(std::size_t index) {
    std::optional<claims::Grant> grant = waiter_.attempt(true);
    due_ = grant.has_value();
    if (!grant) {
      if (busy() == 0) reporter_.update(waiter_);
      return;
    }
    JournalEntry entry = sweep_.entry_for(index, Event::start);
    for (const Picked& picked : grant->decision.picked)
      entry.where += (entry.where.empty() ? "" : ",") + label(picked.device.index, picked.device.slice);
    const platform::File log = sweep_.open_log(entry);
    if (log.info().size > 0) log.try_write("\ngpudibs: running it again\n");
    platform::wait_for_flock(log);  // the last attempt's supervisor may be about to unlock it
    claims::RecordFile& claim = claims::file_of(*grant->claim);
    const JobSpec job{
        sweep_.jobs().command(index),
        job_environment(grant->decision, sweep_.settings().naming, claim_variables(*grant, options_)), entry};
    sweep_.record(entry);
    running_.push_back({index, Supervisor(claim, job, log, sweep_.journal(), options_)});
  }

  [[nodiscard]] platform::Files channels() const {
    platform::Files all;
    all.reserve(running_.size());
    for (const Running& job : running_) all.push_back(&job.supervisor.channel());
    return all;
  }

  void pause() {
    if (startable()) {
      due_ = due_ || waiter_.pause(platform::Deadline::tick_period, channels());
      return;
    }
    waiter_.leave();
    due_ = true;
    platform::wait_for_any(channels(), platform::after(platform::Deadline::tick_period));
  }

  void reap_ended() {
    std::vector<std::size_t> ended = platform::wait_for_any(channels(), platform::Clock::now());
    for (; !ended.empty(); ended.pop_back()) {
      const auto job = std::next(running_.begin(), static_cast<long>(ended.back()));
      const std::size_t index = job->index;
      const std::error_code error = job->supervisor.finish();
      running_.erase(job);
      due_ = true;
      if (error) throw cannot_write(sweep_.journal().path(), error);
      sweep_.read_new_entries();
      const bool killed =
          sweep_.open_entries().contains(index) && std::ranges::count(running_, index, &Running::index) == 0;
      if (killed) sweep_.watch_orphan(index, Event::failed);
    }
  }

  void sample_memory() {
    if (running_.empty() || winding_down() || waiter_.machine().origin != Origin::live ||
        platform::Clock::now() < next_sample_)
      return;
    const platform::Instant start = platform::Clock::now();
    try {
      const Machine machine = read_machine({.processes = true, .vendor = waiter_.request().vendor}, options_);
      for (const Device* device : candidates(machine))
        report_memory_on(*device, claims::ancestry_on(machine));
    } catch (const DriverError&) {
      due_ = true;  // if it lasts, the next attempt says so
    }
    // A slow driver is asked less often.
    next_sample_ = platform::after(std::max<Seconds>(sample_period, (platform::Clock::now() - start) * 20));
  }

  void report_memory_on(const Device& device, const claims::FindAncestry& find_ancestry) {
    std::map<int, Bytes> by_ancestor;
    for (const Process& process : device.processes) {
      for (const ProcessId& ancestor : find_ancestry(process.pid.value_or(0)))
        by_ancestor[ancestor.pid] += process.memory.value_or(0);
    }
    for (Running& job : running_) job.supervisor.report_memory(by_ancestor[job.supervisor.pid()]);
  }

  SweepState& sweep_;
  claims::Waiter& waiter_;
  const Options& options_;
  claims::WaitReporter reporter_;
  std::list<Running> running_;

  bool due_ = true;
  bool stopped_ = false;
  std::exception_ptr failure_;
  platform::Instant next_sample_ = platform::after(sample_period);
};

}  // namespace

void run_locally(SweepState& sweep, claims::Waiter& waiter, const Options& options) {
  for (const auto& [index, entry] : sweep.open_entries()) {
    if (entry.event == Event::submit)
      throw InputError(text::format("job {} was sent to Slurm, and may still be there", index + 1),
                       "Resume with --on slurm");
  }
  LocalSweep(sweep, waiter, options).run();
}

}  // namespace gpudibs::jobs
