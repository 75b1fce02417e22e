#include "supervisor/loop.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <map>

namespace gpudibs::supervisor {
namespace {

using platform::Signal;

/// A process that ends at a set time, unless a signal ends it sooner.
struct ScriptedProcess {
  Seconds ends = Seconds::max();
  int status = 0;
  Seconds works_until{};
  std::optional<int> status_when_told = 143;  ///< absent if it ignores all but SIGKILL
  bool is_delay = false;
};

/// The first process is the job's own. Each attempt starts them all anew, and times count from then.
class ScriptedJob final : public Launcher, public claims::Clock {
 public:
  explicit ScriptedJob(std::vector<ScriptedProcess> script) : script_(std::move(script)) {}

  JobState run(const Rules& rules = {.grace = Seconds(30)}) {
    supervise(*this, *this, rules, progress);
    return state_of(progress.outcome);
  }

  Seconds now() override { return now_; }
  void sleep(Seconds duration) override { now_ += duration; }
  void finish() override {}
  void save() override { saved.push_back(progress); }

  void start() override {
    ++attempts;
    now_ = {};
    for (std::size_t at = 0; at < script_.size(); ++at) alive_[static_cast<int>(at)] = script_[at];
    progress.phase = Phase::running;
  }

  News wait(Seconds limit) override {
    const auto next = std::ranges::min_element(alive_, {}, [](const auto& one) { return one.second.ends; });
    const Seconds until = limit == Seconds::max() ? limit : now_ + limit;
    if (stop && stop_at <= std::min(until, next->second.ends)) {
      now_ = std::max(now_, stop_at);
      return std::exchange(stop, std::nullopt).value_or(Stop());
    }
    now_ = std::min(until, next->second.ends);
    if (now_ < next->second.ends) return {};
    const Exit exit{next->first == 0, next->second.status};
    alive_.erase(next);
    return exit;
  }

  std::vector<JobProcess> processes() override {
    std::vector<JobProcess> found;
    found.reserve(alive_.size());
    for (const auto& [pid, process] : alive_)
      found.push_back({pid, "python", std::min(now_, process.works_until), process.is_delay});
    return found;
  }

  void signal(int pid, Signal signal) override {
    signals.emplace_back(signal, now_.count());
    ScriptedProcess& process = alive_.at(pid);
    const std::optional<int> status = signal == platform::kill_signal ? 137 : process.status_when_told;
    if (status) process = {.ends = now_, .status = *status};
  }

  Progress progress;
  std::optional<Stop> stop;
  Seconds stop_at{};
  int attempts = 0;
  std::vector<std::pair<Signal, double>> signals;
  std::vector<Progress> saved;

 private:
  std::vector<ScriptedProcess> script_;
  std::map<int, ScriptedProcess> alive_;
  Seconds now_{};
};

TEST(SupervisorLoop, AStatusIsSavedBeforeTheJobCountsAsEnded) {
  ScriptedJob job({{.ends = Seconds(5), .status = 3}});
  EXPECT_EQ(job.run(), JobState::failed);
  EXPECT_EQ(job.saved.front().outcome.status, 3);
  EXPECT_EQ(job.saved.front().phase, Phase::running);
  EXPECT_EQ(job.saved.back().phase, Phase::ended);
}

TEST(SupervisorLoop, AJobThatWasToldToStopIsNotDoneWhateverItExitsWith) {
  for (const auto& [ending, state] :
       {std::pair(Ending::stopped, JobState::interrupted), std::pair(Ending::cancelled, JobState::cancelled),
        std::pair(Ending::time_limit, JobState::failed)}) {
    ScriptedJob job({ScriptedProcess{.status_when_told = 0}});
    job.stop = Stop{ending};
    EXPECT_EQ(job.run(), state);
    EXPECT_EQ(job.progress.outcome.status, 0);
  }
}

TEST(SupervisorLoop, AJobIsToldOnceAndKilledAfterItsGrace) {
  ScriptedJob job({{.status_when_told = std::nullopt}});
  job.stop = Stop{.signal = platform::interrupt_signal};
  job.stop_at = Seconds(100);
  job.run({.grace = Seconds(600)});
  ASSERT_EQ(job.signals.size(), 2U);
  EXPECT_EQ(job.signals[0], std::pair(platform::interrupt_signal, 100.0));
  EXPECT_EQ(job.signals[1].first, platform::kill_signal);
  EXPECT_NEAR(job.signals[1].second, 700, 0.1);
}

TEST(SupervisorLoop, WorkThatIsLeftBehindDecides) {
  const Seconds day(86400);
  for (const int status : {0, 1}) {
    ScriptedJob job({{.ends = Seconds(1)}, {.ends = day, .status = status, .works_until = day}, {}});
    EXPECT_EQ(job.run(), status == 0 ? JobState::done : JobState::failed);
    ASSERT_EQ(job.signals.size(), 1U);  // for the idle helper
    EXPECT_GE(job.signals[0].second, day.count());
  }
}

TEST(SupervisorLoop, WorkThatIsStoppedAsALeftoverIsNotDone) {
  ScriptedJob job({{.ends = Seconds(1)}, {.works_until = Seconds(500), .status_when_told = 0}});
  EXPECT_EQ(job.run(), JobState::failed);
}

TEST(SupervisorLoop, ALeftoverThatFailsDoesNotEndTheOthersWork) {
  ScriptedJob job({{.ends = Seconds(1)},
                   {.ends = Seconds(5), .status = 2},
                   {.ends = Seconds(900), .works_until = Seconds(900)}});
  EXPECT_EQ(job.run(), JobState::failed);
  EXPECT_EQ(job.progress.outcome.status, 2);
  EXPECT_TRUE(job.signals.empty());
}

TEST(SupervisorLoop, WorkThatIsPutOffIsWaitedForButNotForEver) {
  ScriptedJob soon({{.ends = Seconds(1)}, {.ends = Seconds(305)}, {.ends = Seconds(300), .is_delay = true}});
  EXPECT_EQ(soon.run(), JobState::done);
  EXPECT_TRUE(soon.signals.empty());
  ScriptedJob never({{.ends = Seconds(1)}, {}, {.is_delay = true}});
  EXPECT_EQ(never.run(), JobState::failed);
}

TEST(SupervisorLoop, WhatAFailedJobLeavesIsStoppedAtOnce) {
  ScriptedJob job({{.ends = Seconds(1), .status = 1}, {.works_until = Seconds::max()}});
  EXPECT_EQ(job.run(), JobState::failed);
  EXPECT_EQ(job.signals, (std::vector{std::pair(platform::terminate_signal, 1.0)}));
}

TEST(SupervisorLoop, GivingWayUsesNoRetry) {
  ScriptedJob job({{.ends = Seconds(5), .status = 1}});
  job.stop = Stop{Ending::gave_way};
  EXPECT_EQ(job.run({.retries = 2, .requeues = true}), JobState::failed);
  EXPECT_EQ(job.attempts, 4);
}

}  // namespace
}  // namespace gpudibs::supervisor
