// A sweep on this machine. It keeps one place in the queue, and each job gets its own claim.

#include <algorithm>
#include <exception>
#include <list>

#include "base/format.hpp"
#include "base/random.hpp"
#include "base/strings.hpp"
#include "claims/queue/wait.hpp"
#include "claims/store/record_file.hpp"
#include "gpudibs/decision.hpp"
#include "jobs/state_folder.hpp"
#include "model/machine.hpp"
#include "model/request.hpp"
#include "platform/path.hpp"
#include "platform/process.hpp"
#include "platform/wait.hpp"
#include "select/room.hpp"
#include "supervisor/acquire.hpp"
#include "supervisor/job_environment.hpp"
#include "sweep/adapter.hpp"
#include "sweep/run.hpp"
#include "sweep/script.hpp"
#include "sweep/trial.hpp"

namespace gpudibs::sweeps {
namespace {

/// The folder where jobs write their results at first. It is outside the project, which may be renamed while
/// they run. Nothing if the user has no state folder.
std::optional<std::string> staging_folder() {
  try {
    return jobs::make_subfolder("results");
  } catch (const Error&) {
    return std::nullopt;
  }
}

/// The memory of the largest GPU that could meet the request, if it were idle.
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
  LocalSweep(SweepState& sweep, claims::Waiter waiter, supervisor::Main main, const Options& options)
      : sweep_(sweep),
        wanted_(waiter.wanted()),
        main_(main),
        options_(options),
        waiter_(std::move(waiter)),
        adapter_(sweep, largest_memory(waiter_.machine(), wanted_.request)),
        reporter_(options) {
    for (auto& [index, record] : sweep.take_inherited())
      running_.push_back({.index = index, .record = std::move(record)});
  }

  void run() {
    sweep_.finish_resuming();
    while (!running_.empty() || (!winding_down() && (sweep_.next() || may_grow()))) {
      try {
        step();
      } catch (const Error& error) {
        if (!failure_ && !running_.empty())
          sweep_.notify(text::format("{}. No more jobs start; {} may go on", error.what(), running_.size()),
                        true);
        if (!failure_) failure_ = std::current_exception();
      } catch (...) {
        // The caller has given up, as by Ctrl-C in Python. Each job's supervisor process finishes stopping
        // it.
        stop_all(platform::interrupt_signal);
        throw;
      }
    }
    waiter_.leave();
    for (platform::Child& child : exiting_) child.wait();
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  struct Running {
    std::size_t index;
    jobs::JobFile record;
    /// The process that we started; it forks the job's supervisor, and takes over if that is killed. Absent
    /// if an earlier run of the sweep started the job.
    std::optional<platform::Child> child{};
    platform::File channel{};  ///< closes once the job's supervisor and its backup have exited
    platform::Instant past_start = platform::after(BadGpus::start_up);
  };

  [[nodiscard]] bool winding_down() const { return stopped_ || failure_; }

  [[nodiscard]] bool may_grow() const { return caller_ != nullptr && caller_->may_add_more(); }

  std::optional<std::size_t> startable() {
    const std::optional<int> cap = sweep_.settings().jobs;
    return winding_down() || (cap && std::cmp_greater_equal(running_.size(), *cap)) ? std::nullopt
                                                                                    : sweep_.next();
  }

  void step() {
    if (const int signal = stopped_ ? 0 : sweep_.stop_signal()) {
      stop_all(platform::Signal{signal});
      if (!running_.empty()) sweep_.notify("stopping " + text::count_of(running_.size(), "job"), true);
    }
    if (caller_ != nullptr) caller_->take_orders(sweep_);
    if (const std::optional<std::size_t> index = due_ ? startable() : std::nullopt) try_to_start(*index);
    pause();
    reap_ended();
    if (!failure_) sweep_.read_cancellations();
    watch_running();
    adapter_.requeue();
    if (caller_ != nullptr) caller_->tell_ends(sweep_);
    sweep_.show_progress(running_.size());
    if (options_.on_tick) options_.on_tick();
  }

  void stop_all(platform::Signal signal) {
    stopped_ = true;
    for (Running& job : running_) {
      const Progress progress = job.record.read().progress;
      if (job.child && !job.child->status()) supervisor::Inbox::relay(job.child->pid(), signal);
      if (platform::is_running(progress.supervisor))
        supervisor::Inbox::relay(progress.supervisor.pid, signal);
    }
    for (const Running& job : running_) jobs::stop_if_orphaned(job.record);
  }

  [[nodiscard]] JobSpec spec_of(const JournalEntry& entry) const {
    const Folder& folder = sweep_.folder();
    const std::string dir = folder.own_folder(entry.name);
    return {.command = command_to_run(sweep_.jobs(), entry.number - 1, dir),
            .directory = platform::real_path(".").value_or(directory_),
            .request = wanted_.request,
            .terms = sweep_.settings().terms,
            .submitted = std::chrono::system_clock::now(),
            .parent = sweep_.sweep().id,
            .dir = dir,
            .result = staging_ ? text::format("{}/{}-{}.json", *staging_, entry.name, random_id())
                               : folder.result_path(entry.name),
            .frozen = sweep_.sweep().frozen,
            .trial = entry};
  }

  std::optional<claims::Grant> attempt_with(const RequestAdapter::Changes& changes) {
    if (changes != changes_) {
      waiter_.leave();
      waiter_ = make_waiter(changes.apply_to(wanted_), options_, waiter_.queue_key());
      changes_ = changes;
    }
    waiter_.expect_length(sweep_.longest_time());
    return waiter_.attempt(true);
  }

  void try_to_start(std::size_t index) {
    const RequestAdapter::Changes changes = adapter_.changes_for(index);
    const std::optional<claims::Grant> grant = attempt_with(changes);
    due_ = grant.has_value();
    if (grant) {
      start(index, *grant);
    } else if (waiter_.outage() && !changes.only.empty()) {
      adapter_.call_off_trial(index);
      due_ = true;
    } else if (running_.empty()) {
      reporter_.update(waiter_);
    }
  }

  void start(std::size_t index, const claims::Grant& grant) {
    const Folder& folder = sweep_.folder();
    const JournalEntry entry = sweep_.entry_for(index, Event::end);
    const std::string path = folder.record_path(entry.key);
    for (const char* part : {"/logs", "/running"})
      static_cast<void>(platform::make_directories(folder.path(part)));  // in case the user deleted it
    const jobs::JobFile record = jobs::JobFile::create(path, {spec_of(entry)});
    // `gpudibs cancel` writes to the journal and then looks for the job's state file. We create that file and
    // then read the journal, so at least one side sees the other.
    sweep_.read_cancellations();
    if (sweep_.is_cancelled(index)) record.mark_cancelled();
    platform::remove_file(folder.result_path(entry.name));

    claims::RecordFile& claim = claims::file_of(*grant.claim);
    platform::Files files = claim.files();
    files.insert(files.begin(), {&record.file(), &folder.directory()});
    const Order order{.task = Order::Task::trial,
                      .options = supervisor::options_for_child(options_),
                      .claim = claim.describe(),
                      .id = sweep_.sweep().id_of(index + 1),
                      .variables = supervisor::job_environment(grant.decision, sweep_.settings().naming,
                                                               supervisor::claim_variables(grant, options_)),
                      .gpus = picked_labels(grant.decision)};
    platform::File reader = platform::File::open(path, platform::File::Mode::read);
    if (!reader) throw cannot_write(path, reader.error());
    platform::Helper started = supervisor::start(main_, order, files);
    claim.set_owned(false);
    running_.push_back(
        {index, jobs::JobFile(std::move(reader)), started.process, std::move(started.channel)});
    sweep_.note_start(index, entry);
    adapter_.note_start(index, changes_);
    sweep_.notify_start(index, order.gpus);
  }

  void pause() {
    platform::Files channels;
    for (const Running& job : running_) channels.push_back(&job.channel);
    if (caller_ != nullptr) channels.push_back(&caller_->wakes());
    if (startable()) {
      due_ = due_ || waiter_.pause(platform::Deadline::tick_period, channels);
      return;
    }
    waiter_.leave();
    due_ = true;
    if (!running_.empty() || may_grow())
      platform::wait_for_any(channels, platform::after(platform::Deadline::tick_period));
  }

  void reap_ended() {
    std::erase_if(exiting_, [](platform::Child& child) { return child.status().has_value(); });
    for (auto next = running_.begin(); next != running_.end();) {
      const auto job = next++;
      if (job->channel && !platform::wait_for_any({&job->channel}, platform::SteadyClock::now()).empty())
        job->channel = platform::File();
      if (job->record.is_locked()) continue;
      const StoredJob trial = job->record.read();
      if (!has_ended(trial.state())) continue;
      const Running ended = std::move(*job);
      running_.erase(job);
      if (ended.child) exiting_.push_back(*ended.child);
      due_ = true;
      settle(sweep_.folder(), ended.record, trial);
      const JournalEntry entry = entry_of(trial);
      // An interrupted job runs again if an earlier run of the sweep started it, or (twice at most in a
      // sweep) if its supervisor died before starting it.
      const bool is_ours_to_do =
          !ended.child ||
          (!entry.outcome.started && entry.outcome.ending == Ending::lost && ++false_starts_ < 3);
      sweep_.note_end(ended.index, entry, adapter_.review(ended.index, entry));
      if (is_ours_to_do && trial.state() == JobState::interrupted) sweep_.run_again(ended.index);
    }
  }

  void watch_running() {
    if (winding_down() || platform::SteadyClock::now() < next_watch_) return;
    next_watch_ = platform::after(Seconds(0.25));
    for (Running& job : running_) {
      const bool is_past_start = platform::SteadyClock::now() >= job.past_start;
      if (!is_past_start && !sweep_.settings().auto_memory) continue;
      const Outcome outcome = job.record.read().progress.outcome;
      adapter_.note_memory(outcome.peak.value_or(0));
      if (!is_past_start) continue;
      job.past_start = platform::Instant::max();
      adapter_.note_past_start(job.index, outcome.gpus);
    }
  }

  SweepState& sweep_;
  Caller* caller_ = sweep_.sweep().caller;
  claims::ClaimRequest wanted_;  // the sweep's request for GPUs, before `adapter_` adjusts it for each job
  supervisor::Main main_;
  const Options& options_;
  claims::Waiter waiter_;
  RequestAdapter adapter_;
  // How the request in `waiter_` differs from `wanted_`; `waiter_` is rebuilt when a job needs other changes.
  RequestAdapter::Changes changes_;
  claims::WaitReporter reporter_;
  // Where jobs start if the working folder has gone. A growing sweep's jobs choose their own afterwards.
  std::string directory_ =
      caller_ != nullptr ? sweep_.folder().path() : platform::real_path(".").value_or("");
  std::optional<std::string> staging_ = staging_folder();
  std::list<Running> running_;
  std::list<platform::Child> exiting_;
  platform::Instant next_watch_;
  int false_starts_ = 0;
  bool due_ = true;
  bool stopped_ = false;
  std::exception_ptr failure_;
};

}  // namespace

void run_locally(SweepState& sweep, claims::Waiter waiter, supervisor::Main main, const Options& options) {
  if (!sweep.slurm_tasks().empty())
    throw InputError(text::format("job {} was sent to Slurm, and may still be there",
                                  sweep.slurm_tasks().begin()->first + 1),
                     "Resume with --on slurm");
  LocalSweep(sweep, std::move(waiter), main, options).run();
}

}  // namespace gpudibs::sweeps
