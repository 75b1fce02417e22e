#include "supervisor/loop.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "supervisor/leftovers.hpp"

namespace gpudibs::supervisor {
namespace {

/// How often SIGKILL is sent. Once is not enough, since a process can fork between being found and killed.
constexpr int kill_rounds = 10;
constexpr Seconds kill_period{0.5};

/// How often to look at a job that is being stopped, since only a child's end sends us a signal.
constexpr Seconds stop_poll{0.05};

/// No more notices are added to a job's stored outcome once they total this many bytes. Its log has them all.
constexpr std::size_t most_notices = 1000;

std::string describe(const std::vector<JobProcess>& left) {
  const std::string more = left.size() > 1 ? text::format(" and {} more", left.size() - 1) : "";
  return text::format("{} (pid {}){}", left.front().name, left.front().pid, more);
}

/// Watches one attempt at a job, from its start until it has no process left.
class Attempt {
 public:
  Attempt(Launcher& launcher, claims::Clock& clock, Seconds grace, Progress& progress)
      : launcher_(launcher), clock_(clock), grace_(grace), progress_(progress), outcome_(progress.outcome) {}

  void see_through() {
    while (is_left_alone() && !outcome_.status) take(launcher_.wait(Seconds::max()));
    if (is_succeeding()) wait_for_leftovers();
    stop_what_is_left();
  }

 private:
  [[nodiscard]] bool is_left_alone() const { return outcome_.ending == Ending::exited; }
  [[nodiscard]] bool is_succeeding() const { return state_of(outcome_) == JobState::done; }

  void take(const News& news) {
    if (const Exit* exit = std::get_if<Exit>(&news); exit != nullptr && exit->is_first && !outcome_.status) {
      take_status(*exit);
    } else if (const Stop* stop = std::get_if<Stop>(&news); stop != nullptr && !progress_.kill_at) {
      outcome_.ending = stop->ending;
      outcome_.detail = stop->detail;
      signal_ = stop->signal;
      launcher_.save();
    } else if (const Remark* remark = std::get_if<Remark>(&news); remark != nullptr && is_left_alone()) {
      outcome_.detail = remark->text;
      launcher_.save();
    } else if (const Notice* notice = std::get_if<Notice>(&news);
               notice != nullptr && outcome_.notices.size() < most_notices) {
      outcome_.notices += (outcome_.notices.empty() ? "" : "; ") + notice->text;
      launcher_.save();
    }
  }

  void take_status(const Exit& exit) {
    outcome_.status = exit.status;
    if (exit.signal)
      outcome_.evidence.signal = platform::signal_name(*exit.signal)
                                     .value_or(text::format("signal {}", static_cast<int>(*exit.signal)));
    launcher_.save();
  }

  /// Waits while processes that the job left behind are working, as when a script exits before its training.
  void wait_for_leftovers() {
    std::vector<JobProcess> left = launcher_.processes();
    Leftovers leftovers(left, clock_.now());
    while (!left.empty() && is_left_alone()) {
      const Leftovers::Verdict verdict = leftovers.judge(left, clock_.now());
      if (verdict != Leftovers::Verdict::wait) {
        if (!is_succeeding()) return;
        const bool stalled = verdict == Leftovers::Verdict::stalled;
        outcome_.ending = stalled ? Ending::fault : Ending::exited;
        outcome_.detail = text::format("it left {} behind, which {} and was stopped", describe(left),
                                       stalled ? "fell idle before its end" : "was idle");
        launcher_.save();
        return;
      }
      progress_.waits_for = "it has exited, and left " + describe(left) + " running";
      launcher_.save();
      take_while_waiting(leftovers);
      left = launcher_.processes();
    }
    progress_.waits_for.clear();
  }

  /// Handles one event, such as a process's exit, or returns when `leftovers` is next due to be checked.
  void take_while_waiting(const Leftovers& leftovers) {
    News news;
    const Seconds until = std::min(leftovers.next_verdict(), clock_.now() + Seconds(1));
    while (std::holds_alternative<std::monostate>(news) && clock_.now() < until)
      news = launcher_.wait(until - clock_.now());
    const Exit* exit = std::get_if<Exit>(&news);
    if (exit != nullptr && !exit->is_first && is_succeeding() && leftovers.is_failure(*exit, clock_.now())) {
      outcome_.detail = "a process that it left running failed";
      take_status(*exit);
    } else {
      take(news);
    }
  }

  void stop_what_is_left() {
    std::vector<JobProcess> left = launcher_.processes();
    if (!left.empty() && !progress_.kill_at) ask_to_stop(left);
    for (int round = 0; !left.empty() && round < kill_rounds; left = launcher_.processes()) {
      if (clock_.now() >= progress_.kill_at.value_or(Seconds(0))) {
        for (const JobProcess& process : left) launcher_.signal(process.pid, platform::kill_signal);
        progress_.kill_at = clock_.now() + kill_period;
        ++round;
      }
      take(launcher_.wait(stop_poll));
    }
  }

  /// Signals each process just once, since many programs skip their checkpoint on a second signal.
  void ask_to_stop(const std::vector<JobProcess>& left) {
    for (const JobProcess& process : left) {
      const bool is_deaf = signal_ == platform::interrupt_signal && process.ignores_interrupt;
      if (!process.has_own_supervisor)
        launcher_.signal(process.pid, is_deaf ? platform::terminate_signal : signal_);
    }
    progress_.kill_at = clock_.now() + grace_;
    progress_.waits_for.clear();
    launcher_.save();
  }

  Launcher& launcher_;
  claims::Clock& clock_;
  Seconds grace_;
  Progress& progress_;
  Outcome& outcome_;
  platform::Signal signal_ = platform::terminate_signal;
};

void requeue(Progress& progress, int failures) {
  progress = {.outcome = {.peak = progress.outcome.peak},
              .met = progress.met,
              .failures = failures,
              .supervisor = progress.supervisor};
}

}  // namespace

void supervise(Launcher& launcher, claims::Clock& clock, const Rules& rules, Progress& progress) {
  while (true) {
    if (progress.phase == Phase::waiting) launcher.start();
    if (progress.phase == Phase::ended) return;  // a killed supervisor had already recorded the end
    if (progress.phase == Phase::running) Attempt(launcher, clock, rules.grace, progress).see_through();
    launcher.finish();

    if (rules.requeues && progress.outcome.ending == Ending::gave_way) {
      requeue(progress, progress.failures);
    } else if (state_of(progress.outcome) == JobState::failed && progress.failures < rules.retries) {
      requeue(progress, progress.failures + 1);
    } else {
      progress.phase = Phase::ended;
    }
    launcher.save();
  }
}

}  // namespace gpudibs::supervisor
