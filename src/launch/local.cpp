// A sweep on this machine. It keeps one place in the queue, and each job gets its own claim.

#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <exception>
#include <list>

#include "api/acquire.hpp"
#include "api/needs.hpp"
#include "launch/schedulers.hpp"
#include "launch/shepherd.hpp"
#include "model/machine.hpp"
#include "os/wait.hpp"
#include "probe/probe.hpp"
#include "text/format.hpp"

namespace gpudibs::launch {
namespace {

constexpr Seconds sample_period{0.25};

class LocalSweep {
 public:
  LocalSweep(Ledger& ledger, claims::Waiter& waiter, const Options& options)
      : ledger_(ledger), waiter_(waiter), options_(options), announcer_(options) {}

  void run() {
    ledger_.finish_resuming();
    while (!running_.empty() || (!winding_down() && (ledger_.next() || ledger_.strays() > 0))) {
      try {
        step();
      } catch (const Error& error) {
        if (!failure_ && !running_.empty())
          ledger_.notify(text::format("{}. No more jobs start; {} may go on", error.what(), running_.size()),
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
    Shepherd shepherd;
  };

  [[nodiscard]] bool winding_down() const { return stopped_ || failure_; }
  [[nodiscard]] std::size_t busy() const { return running_.size() + ledger_.strays(); }

  std::optional<std::size_t> startable() {
    const std::optional<int> cap = ledger_.settings().jobs;
    return winding_down() || (cap && std::cmp_greater_equal(busy(), *cap)) ? std::nullopt : ledger_.next();
  }

  void step() {
    if (const int signal = stopped_ ? 0 : ledger_.stop_signal()) {
      stopped_ = true;
      for (const Running& job : running_) job.shepherd.stop(signal);
      if (!running_.empty()) ledger_.notify("stopping " + text::count_of(running_.size(), "job"), true);
    }
    if (const std::optional<std::size_t> index = due_ ? startable() : std::nullopt) try_to_start(*index);
    pause();
    reap_ended();
    if (!failure_) ledger_.poll_strays();
    sample_memory();
    ledger_.show_progress(busy());
    if (options_.on_tick) options_.on_tick();
  }

  void try_to_start(std::size_t index) {
    std::optional<claims::Grant> grant = waiter_.attempt(true);
    due_ = grant.has_value();
    if (!grant) {
      if (busy() == 0) announcer_.update(waiter_);
      return;
    }
    Entry entry = ledger_.entry_for(index, Event::start);
    for (const Picked& picked : grant->decision.picked)
      entry.where += (entry.where.empty() ? "" : ",") + label(picked.device.index, picked.device.slice);
    os::Fd log = ledger_.open_log(entry);
    if (::lseek(log.get(), 0, SEEK_END) > 0)
      static_cast<void>(os::write_all(log.get(), "\ngpudibs: running it again\n"));
    ::flock(log.get(), LOCK_EX);  // the last attempt's shepherd may be a moment from letting go
    Environment variables =
        job_environment(grant->decision, grant->posting.record().id, ledger_.settings().naming,
                        inherited_settings(grant->posting.place(), options_));
    ledger_.record(entry);
    running_.push_back({index, hand_over(pack({ledger_.jobs().command(index), std::move(variables), entry,
                                               std::move(log), std::move(grant->posting)}))});
  }

  Shepherd hand_over(const os::Parcel& charge) {
    while (!idle_.empty()) {
      Shepherd shepherd = std::move(idle_.back());
      idle_.pop_back();
      if (shepherd.start(charge)) return shepherd;  // else it was killed
    }
    Shepherd fresh(ledger_.journal());
    if (!fresh.start(charge)) throw Error("can't start a job: " + os::error_text());
    return fresh;
  }

  [[nodiscard]] std::vector<int> descriptors() const {
    std::vector<int> all;
    all.reserve(running_.size());
    for (const Running& job : running_) all.push_back(job.shepherd.descriptor());
    return all;
  }

  void pause() {
    const os::Instant tick = os::after(os::Deadline::tick_period);
    if (startable()) {
      due_ = due_ || waiter_.pause(tick, descriptors());
      return;
    }
    waiter_.leave();
    due_ = true;
    os::wait_for_any(descriptors(), tick);
  }

  void reap_ended() {
    std::vector<std::size_t> ended = os::wait_for_any(descriptors(), os::Clock::now());
    for (; !ended.empty(); ended.pop_back()) {
      const auto job = std::next(running_.begin(), static_cast<long>(ended.back()));
      const std::size_t index = job->index;
      const int error = job->shepherd.finish();
      idle_.push_back(std::move(job->shepherd));
      running_.erase(job);
      due_ = true;
      if (error != 0) throw ledger_.journal().write_error(error);
      ledger_.catch_up();
      const bool killed =
          ledger_.open_entries().contains(index) && std::ranges::count(running_, index, &Running::index) == 0;
      if (killed) ledger_.watch_stray(index, Event::failed);
    }
  }

  void sample_memory() {
    if (running_.empty() || winding_down() || waiter_.machine().origin != Origin::live ||
        os::Clock::now() < next_sample_)
      return;
    const os::Instant start = os::Clock::now();
    try {
      const Machine machine =
          read_machine({.processes = true, .nvidia = needs_of(waiter_.applicant().request).nvidia}, options_);
      for (const Device* device : candidates(machine)) report_memory_on(*device, claims::lineage_on(machine));
    } catch (const DriverError&) {
      due_ = true;  // if it lasts, the next attempt says so
    }
    // A slow driver is asked less often.
    next_sample_ = os::after(std::max<Seconds>(sample_period, (os::Clock::now() - start) * 20));
  }

  void report_memory_on(const Device& device, const claims::Lineage& lineage) {
    std::map<int, Bytes> by_ancestor;
    for (const Process& process : device.processes) {
      for (const os::ProcessId& ancestor : lineage(process.pid.value_or(0)))
        by_ancestor[ancestor.pid] += process.memory.value_or(0);
    }
    for (Running& job : running_) job.shepherd.report_memory(by_ancestor[job.shepherd.pid()]);
  }

  Ledger& ledger_;
  claims::Waiter& waiter_;
  const Options& options_;
  Announcer announcer_;
  std::list<Running> running_;
  std::vector<Shepherd> idle_;
  bool due_ = true;
  bool stopped_ = false;
  std::exception_ptr failure_;
  os::Instant next_sample_ = os::after(sample_period);
};

}  // namespace

void run_locally(Ledger& ledger, claims::Waiter& waiter, const Options& options) {
  for (const auto& [index, entry] : ledger.open_entries()) {
    if (entry.event == Event::submit)
      throw InputError(text::format(
          "job {} was sent to Slurm, and may still be there. Resume with --on slurm", index + 1));
  }
  LocalSweep(ledger, waiter, options).run();
}

}  // namespace gpudibs::launch
