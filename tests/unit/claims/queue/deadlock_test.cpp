// Waits that would never end by themselves: cycles of claims, and a driver that stays broken.

#include <gmock/gmock.h>

#include "claims/queue/wait.hpp"
#include "queue_fixture.hpp"

namespace gpudibs::claims {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

class Deadlock : public Queue {
 protected:
  /// As `pass`, but a request that throws ends. Returns those that did, in order, and keeps their `errors`.
  std::vector<Job*> failures_in(Seconds duration) {
    std::vector<Job*> failed;
    for (const Seconds end = shared.clock.now() + duration; shared.clock.now() < end;) {
      for (Job& job : jobs) {
        try {
          if (job.waits() && job.place().pause(0s)) job.attempt();
        } catch (const Error& error) {
          errors.emplace_back(error.what());
          failed.push_back(&job);
          job.end();
        }
      }
      shared.clock.sleep(500ms);
    }
    return failed;
  }

  /// Alice and Bob each hold a GPU of two, and then ask for another. Returns Bob's request, the younger.
  Job& make_cycle() {
    have_gpus(2);
    start("alice", {}, {.pid = 7});
    start("bob", {}, {.pid = 8});
    start("alice", {}, {.pid = 7});
    return start("bob", {}, {.pid = 8});
  }

  std::vector<std::string> errors;
};

TEST_F(Deadlock, ACycleIsNamedToAllInItAndItsYoungestRequestFailsAfterTenIdleMinutes) {
  Job& bob = make_cycle();
  Job& alice = *std::next(jobs.begin(), 2);
  Job& bystander = start("carol");
  pass(3s);
  const auto names_both =
      AllOf(HasSubstr("a cycle of claims"), HasSubstr("pid 7 of alice"), HasSubstr("pid 8 of bob"));
  EXPECT_THAT(alice.place().obstacles(), names_both);
  EXPECT_THAT(bob.place().obstacles(), names_both);
  EXPECT_THAT(bystander.place().obstacles(), Not(HasSubstr("cycle")));
  EXPECT_THAT(failures_in(590s), IsEmpty());
  EXPECT_THAT(failures_in(20s), ElementsAre(&bob));
  EXPECT_THAT(errors, ElementsAre(names_both));
  EXPECT_THAT(failures_in(20min), IsEmpty());  // Bob has kept his first claim, but no longer waits
}

TEST_F(Deadlock, WorkOnOneGpuOfACyclePutsOffTheFailure) {
  const Job& bob = make_cycle();
  machine.devices[0].processes = {{.pid = 7, .memory = 1_GiB}};
  machine.devices[0].utilization = 50;
  EXPECT_THAT(failures_in(30min), IsEmpty());
  machine.devices[0].utilization = 0;
  EXPECT_THAT(failures_in(590s), IsEmpty());
  EXPECT_THAT(failures_in(20s), ElementsAre(&bob));
}

TEST_F(Deadlock, HoldersThatAnotherJobsEndCanServeAreInNoCycle) {
  have_gpus(3);
  start("carol");
  for (int round = 0; round < 2; ++round) {
    for (const int pid : {7, 8}) start("alice", {}, {.pid = pid});
  }
  EXPECT_THAT(failures_in(11min), IsEmpty());
  EXPECT_FALSE(jobs.back().place().is_in_cycle());
}

TEST_F(Deadlock, AHolderThatOnlyWaitsForACycleIsSpared) {
  have_gpus(4);
  for (const int gpu : {0, 1, 2, 3}) start("alice", {.only = {gpu}}, {.pid = 10 + gpu});
  start("alice", {.only = {1}}, {.pid = 10});
  start("alice", {.only = {2}}, {.pid = 11});
  const Job& youngest_in_it = start("alice", {.only = {0}}, {.pid = 12});
  start("alice", {.only = {0}}, {.pid = 13});
  EXPECT_THAT(failures_in(11min), ElementsAre(&youngest_in_it));
}

TEST_F(Deadlock, AProgramThatWaitsForItselfFailsOnlyOnceItsClaimsStopChanging) {
  have_gpus(1);
  for (int task = 0; task < 3; ++task) start("alice", {}, {.pid = 7});
  EXPECT_THAT(failures_in(9min), IsEmpty());
  jobs.front().end();
  EXPECT_THAT(failures_in(9min), IsEmpty());
  EXPECT_THAT(failures_in(2min), ElementsAre(&jobs.back()));
}

// As when two programs each gather two `claim_async` calls.
TEST_F(Deadlock, ACycleIsFoundAmongRequestsThatQueuedBeforeTheirProgramsHeldAnything) {
  have_gpus(2);
  Job& blocker = start("carol", {.count = 2});
  for (const int pid : {7, 8, 7, 8}) start("alice", {}, {.pid = pid});
  blocker.end();
  EXPECT_THAT(failures_in(11min), ElementsAre(&jobs.back()));
}

TEST_F(Deadlock, ABackgroundJobOutwaitsTheClaimOfTheProgramThatStartedIt) {
  have_gpus(1);
  start("alice", {}, {.pid = 7});
  start("alice", {}, {.pid = 7, .detached = true});
  EXPECT_THAT(failures_in(11min), IsEmpty());
}

TEST_F(Deadlock, ALongWaitIsReportedOnceAndItsCycleOnce) {
  have_gpus(2);
  start("alice", {}, {.pid = 7});
  start("bob", {}, {.pid = 8});
  std::vector<std::string> told;
  WaitReporter reporter({.on_long_wait = [&](const std::string& news) { told.push_back(news); }});
  Job& alice = start("alice", {}, {.pid = 7});
  const auto wait = [&](int seconds) {
    for (; seconds > 0; --seconds) {
      pass(1s);
      reporter.update(alice.place());
    }
  };
  wait(1);
  EXPECT_THAT(told, IsEmpty());
  wait(100);
  start("bob", {}, {.pid = 8});
  wait(100);
  EXPECT_THAT(told, ElementsAre(HasSubstr("held by bob"), HasSubstr("a cycle of claims")));
}

TEST_F(Deadlock, AllGiveUpTogetherOnABrokenDriverExceptBackgroundJobs) {
  have_gpus(1);
  Job& holder = start("alice");
  Job& first = start("alice", {}, {.detached = true});
  for (int i = 0; i < 10; ++i) start(i < 8 ? "alice" : "bob");
  Job& last = start("alice", {}, {.detached = true});
  driver_fails = true;
  EXPECT_THAT(failures_in(29s), IsEmpty());
  EXPECT_THAT(failures_in(5s), SizeIs(10));
  EXPECT_THAT(errors, Each("the driver fails"));
  EXPECT_THAT(failures_in(10min), IsEmpty());
  for (Job* job : {&first, &last})
    EXPECT_EQ(job->place().obstacles_in_brief(), "waiting for the driver to return: the driver fails");
  driver_fails = false;
  holder.end();
  pass(2s);
  EXPECT_THAT(first.gpus(), ElementsAre(0));
  finish(first);
  EXPECT_THAT(last.gpus(), ElementsAre(0));
}

TEST_F(Deadlock, ABackgroundJobWaitsForALostGpuButNotForOneThatWasTakenAway) {
  have_gpus(2);
  start("alice");
  Job& job = start("bob", {.count = 2}, {.detached = true});
  machine.devices[1].problems = {"it has fallen off the bus"};
  EXPECT_THAT(failures_in(5min), IsEmpty());
  EXPECT_EQ(job.place().obstacles_in_brief(), "waiting for GPU 1 to work again: it has fallen off the bus");
  machine.devices.pop_back();
  EXPECT_THAT(failures_in(35s), ElementsAre(&job));
}

TEST_F(Deadlock, NoGpuIsKeptForABackgroundJobThatWaitsForARepair) {
  have_gpus(2);
  Job& holder = start("alice");
  start("bob", {.count = 2}, {.detached = true});
  machine.devices[1].problems = {"it has fallen off the bus"};
  pass(2min);
  finish(holder);
  const Job& later = start("carol");
  pass(2s);
  EXPECT_THAT(later.gpus(), ElementsAre(0));
}

TEST_F(Queue, PollingRestsTenTimesAsLongAsAReadingTakesButKeepsItsPlaceAndHearsARelease) {
  have_gpus(1);
  Job& holder = start("alice");
  const Job& head = start("bob");
  const Job& behind = start("bob");
  reading_takes = 1500ms;
  pass(10min);
  EXPECT_NEAR(head.readings, 600 / 16.5, 2);
  EXPECT_EQ(behind.readings, 0);
  finish(holder);
  EXPECT_THAT(head.gpus(), ElementsAre(0));
}

TEST_F(Queue, OneReadingThatStallsCausesNoLongRest) {
  machine.devices = {gpu(0, 30_GiB)};
  const Job& head = start("alice");
  reading_takes = 1h;
  pass(1200ms);
  reading_takes = 0s;
  machine.devices = {gpu(0)};
  pass(2s);
  EXPECT_THAT(head.gpus(), ElementsAre(0));
}

}  // namespace
}  // namespace gpudibs::claims
