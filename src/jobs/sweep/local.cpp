// A sweep on this machine. It keeps one place in the queue, and each job gets its own claim.

#include <algorithm>
#include <exception>
#include <list>

#include "base/format.hpp"
#include "claims/queue/wait.hpp"
#include "claims/store/record_file.hpp"
#include "jobs/acquire.hpp"
#include "jobs/job_environment.hpp"
#include "jobs/job_memory.hpp"
#include "jobs/supervisor.hpp"
#include "jobs/sweep/adapter.hpp"
#include "jobs/sweep/attempt_file.hpp"
#include "jobs/sweep/results.hpp"
#include "jobs/sweep/schedulers.hpp"
#include "model/decision.hpp"
#include "model/machine.hpp"
#include "platform/lock.hpp"
#include "platform/path.hpp"
#include "platform/wait.hpp"
#include "select/room.hpp"

namespace gpudibs::jobs {
namespace {

constexpr Seconds sample_period{0.25};

/// Of the GPUs that the request could have.
Bytes largest_memory(const Machine& machine, const Request& request) {
  Bytes largest = 0;
  for (const Device* device : candidates(machine)) {
    if (!judge(machine, as_if_idle(*device, 0), request, {}))
      largest = std::max(largest, device->memory.usable().value_or(0));
  }
  return largest;
}

class LocalSweep {
 public:
  LocalSweep(SweepState& sweep, claims::Waiter waiter, const Options& options)
      : sweep_(sweep),
        wanted_(waiter.wanted()),
        options_(options),
        waiter_(std::move(waiter)),
        adapter_(sweep, largest_memory(waiter_.machine(), wanted_.request)),
        reporter_(options) {}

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
    platform::Instant past_start = platform::after(BadGpus::start_up);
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
    if (!failure_) sweep_.read_new_entries();  // a job's GPU is free a moment before its supervisor has gone
    if (!failure_) sweep_.poll_orphans();
    watch_running();
    adapter_.requeue();
    sweep_.show_progress(busy());
    if (options_.on_tick) options_.on_tick();
  }

  void try_to_start(std::size_t index) {
    if (const RequestAdapter::Changes changes = adapter_.changes_for(index); changes != changes_) {
      waiter_.leave();
      waiter_ = make_waiter(changes.apply_to(wanted_), options_, waiter_.queue_key());
      changes_ = changes;
    }
    std::optional<claims::Grant> grant = waiter_.attempt(true);
    due_ = grant.has_value();
    if (!grant) {
      if (busy() == 0) reporter_.update(waiter_);
      return;
    }
    JournalEntry entry = sweep_.entry_for(index, Event::start);
    entry.where = picked_labels(grant->decision);
    const platform::File log = sweep_.open_log(entry);
    if (log.info().size > 0) log.try_write(rerun_notice);
    platform::wait_for_flock(log);  // the last attempt's supervisor may be about to unlock it
    claims::RecordFile& claim = claims::file_of(*grant->claim);
    const platform::File attempt = create_attempt_file(attempt_path(sweep_.folder(), entry));
    const std::string result = result_path(platform::absolute_path(sweep_.folder()), entry.log_name());
    platform::remove_file(result);
    JobSpec job{sweep_.jobs().command(index),
                job_environment(grant->decision, sweep_.settings().naming, claim_variables(*grant, options_)),
                entry};
    std::ranges::copy(log_variables(), std::back_inserter(job.variables));
    job.variables.emplace_back("GPUDIBS_RESULT", result);
    sweep_.record(entry);
    adapter_.note_start(index, changes_);
    running_.push_back({index, Supervisor(claim, job, log, attempt, sweep_.journal(), options_)});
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

  void watch_running() {
    if (running_.empty() || winding_down()) return;
    std::map<int, Bytes> used = sampler_.sample(sample_period, wanted_.request.vendor, options_);
    for (Running& job : running_) {
      job.supervisor.report_memory(used[job.supervisor.pid()]);
      adapter_.note_memory(used[job.supervisor.pid()]);
      const auto open = sweep_.open_entries().find(job.index);
      if (platform::Clock::now() < job.past_start || open == sweep_.open_entries().end()) continue;
      job.past_start = platform::Instant::max();
      adapter_.note_past_start(job.index, open->second.where);
    }
  }

  SweepState& sweep_;
  claims::ClaimRequest wanted_;  // without changes
  const Options& options_;
  claims::Waiter waiter_;
  RequestAdapter adapter_;
  RequestAdapter::Changes changes_;  // those that the waiter has
  MemorySampler sampler_;
  claims::WaitReporter reporter_;
  std::list<Running> running_;

  bool due_ = true;
  bool stopped_ = false;
  std::exception_ptr failure_;
};

}  // namespace

void run_locally(SweepState& sweep, claims::Waiter waiter, const Options& options) {
  for (const auto& [index, entry] : sweep.open_entries()) {
    if (entry.event == Event::submit)
      throw InputError(text::format("job {} was sent to Slurm, and may still be there", index + 1),
                       "Resume with --on slurm");
  }
  LocalSweep(sweep, std::move(waiter), options).run();
}

}  // namespace gpudibs::jobs
