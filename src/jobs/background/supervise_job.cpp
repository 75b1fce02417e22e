#include "jobs/background/supervise_job.hpp"

#include <algorithm>
#include <utility>

#include "base/format.hpp"
#include "base/strings.hpp"
#include "claims/rules/expiry.hpp"
#include "jobs/acquire.hpp"
#include "jobs/job_environment.hpp"
#include "jobs/job_memory.hpp"
#include "jobs/running_job.hpp"
#include "model/decision.hpp"
#include "platform/lock.hpp"
#include "platform/process.hpp"

namespace gpudibs::jobs {
namespace {

constexpr Seconds note_period{5};

/// The lines of `Waiter::obstacles`, as one.
std::string in_one_line(const std::string& obstacles) {
  std::vector<std::string> lines;
  for (const std::string_view line : text::words(obstacles, "\n")) {
    const std::vector<std::string_view> words = text::words(line);
    lines.push_back(text::join({words.begin(), words.end()}, " "));
  }
  return text::join(lines, "; ");
}

class BackgroundJob {
 public:
  BackgroundJob(const JobOrder& order, const JobFile& file, const std::function<void()>& placed)
      : order_(order), file_(file), placed_(placed), stored_(file.parse()) {
    stored_.supervisor = platform::identify_process(platform::own_pid());
    file.save(stored_);
  }

  void see_through() {
    try {
      wait_for_earlier_jobs();
      // A job that gave way has lost enough, and keeps its place.
      for (bool first = order_.job.first; !has_ended(job().state); first = true) wait_and_run(first);
    } catch (const std::exception& error) {
      end(JobState::failed, error.what());
    }
    static_cast<void>(platform::set_record_lock(file_.file(), platform::Lock::none));
  }

 private:
  Job& job() { return stored_.job; }

  void set_note(const std::string& note) {
    if (std::exchange(job().note, note) != note) file_.save(stored_);
  }

  void end(JobState state, const std::string& note) {
    job().state = state;
    job().note = note;
    job().ended = std::chrono::system_clock::now();
    file_.save(stored_);
  }

  [[nodiscard]] bool must_stop() const { return platform::caught_stop_signal() != 0 || file_.is_cancelled(); }

  /// A signal that `cancel` did not send is most likely that of a shutdown.
  void end_as_stopped() {
    end(file_.is_cancelled() ? JobState::cancelled : JobState::interrupted,
        file_.is_cancelled() ? "" : "its supervisor was told to stop");
  }

  void wait_for_earlier_jobs() {
    std::vector<JobFile> earlier;  // kept open, so that clearing them loses nothing
    earlier.reserve(order_.job.after.size());
    for (const std::string& id : order_.job.after) earlier.push_back(JobFile::open(id));
    for (const JobFile& other : earlier) {
      StoredJob awaited = other.read();
      for (; !has_ended(awaited.job.state) && !must_stop(); awaited = other.read()) {
        set_note("after job " + other.id());
        placed_();
        const platform::File ended = platform::watch_if_running(awaited.supervisor);
        platform::wait_for_any({&ended},
                               platform::after(claims::heartbeat * (ended ? claims::detached_slowness : 1)));
      }
      if (must_stop()) {
        end_as_stopped();
      } else if (awaited.job.state != JobState::done) {
        end(JobState::cancelled, text::format("job {} did not succeed", other.id()));
      }
      if (has_ended(job().state)) return;
    }
  }

  /// Nothing if it must stop.
  std::optional<claims::Grant> wait_for_claim(bool first) {
    claims::ClaimRequest wanted = make_claim_request(
        order_.request, claims::Purpose::job, claims::command_label(order_.job.command), order_.job.terms);
    wanted.first = first;
    wanted.draft.detached = true;
    claims::Waiter waiter = make_waiter(std::move(wanted), order_.options, order_.queue_key);
    for (platform::Instant next_note; !must_stop();) {
      if (std::optional<claims::Grant> grant = waiter.attempt(true)) return grant;
      if (!waiter.is_head()) {
        set_note("behind your earlier requests");
      } else if (platform::Clock::now() >= next_note) {
        set_note(in_one_line(waiter.obstacles()));
        next_note = platform::after(note_period);
      }
      placed_();
      while (!waiter.pause(Seconds::max()) && !must_stop()) continue;
    }
    return std::nullopt;
  }

  void wait_and_run(bool first) {
    const std::optional<claims::Grant> grant = order_.job.needs_gpu ? wait_for_claim(first) : std::nullopt;
    if (must_stop()) {
      end_as_stopped();
      return;
    }
    Environment variables{{"GPUDIBS_CLAIM", ""}};  // or it would be stopped with the job that submitted it
    if (grant)
      variables =
          job_environment(grant->decision, order_.job.naming, claim_variables(*grant, order_.options));
    std::ranges::copy(log_variables(), std::back_inserter(variables));
    job().gpus = grant ? picked_labels(grant->decision) : "";
    const JobEnd ended = run(variables, grant ? &claims::file_of(*grant->claim) : nullptr);

    if (ended.cause == JobEnd::Cause::evicted) {
      job().state = JobState::waiting;
      job().started.reset();
      job().gpus.clear();
      set_note(ended.note);
      return;
    }
    job().exit_status = ended.status;
    if (ended.cause == JobEnd::Cause::stopped) {
      end_as_stopped();
    } else {
      end(ended.cause == JobEnd::Cause::exit && ended.status == 0 ? JobState::done : JobState::failed,
          ended.note);
    }
  }

  JobEnd run(const Environment& variables, claims::RecordFile* claim) {
    const auto log = platform::File::open(file_.log_path(), platform::File::Mode::append);
    if (!log) throw Error(text::format("can't write {}: {}", file_.log_path(), log.error().message()));
    const Time started = std::chrono::system_clock::now();
    std::optional<RunningJob> running;
    try {
      // With a copy of the lock, the job shows as running even if we are killed.
      const platform::File lock = platform::inheritable_copy(file_.file());
      running.emplace(order_.job.command, variables, log, claim, order_.options.from);
    } catch (const std::system_error& error) {
      return failure_to_start(order_.job.command, error.code());
    }
    job().state = JobState::running;
    job().started = started;
    job().note.clear();
    stored_.process = running->marks().first;
    stored_.claim = running->marks().claim;
    file_.save(stored_);
    placed_();

    MemorySampler sampler;
    for (Seconds period(0.25); !running->has_ended(); period = std::min(period * 1.05, Seconds(5))) {
      running->wait({});
      if (must_stop()) {
        running->stop({platform::terminate_signal}, order_.job.terms.grace);
      } else if (claim != nullptr) {
        note_memory(sampler.sample(period, order_.request.vendor, order_.options)[platform::own_pid()]);
      }
    }
    return running->finish();
  }

  void note_memory(Bytes used) {
    if (used <= job().peak_memory.value_or(0)) return;
    job().peak_memory = used;
    file_.save(stored_);
  }

  const JobOrder& order_;
  const JobFile& file_;
  const std::function<void()>& placed_;
  StoredJob stored_;
};

}  // namespace

void supervise_background_job(const JobOrder& order, const JobFile& file,
                              const std::function<void()>& placed) {
  platform::catch_stop_signals();
  BackgroundJob(order, file, placed).see_through();
}

}  // namespace gpudibs::jobs
