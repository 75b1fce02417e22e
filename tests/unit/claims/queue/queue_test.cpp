// The product's waiter, on a store in memory and a clock that the test advances. Nothing here sleeps.

#include <gmock/gmock.h>

#include <random>

#include "claims/queue/wait.hpp"
#include "gpudibs/errors.hpp"
#include "queue_fixture.hpp"

namespace gpudibs::claims {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST_F(Queue, OneUsersRequestsAreServedInOrder) {
  have_gpus(1);
  for (int i = 0; i < 6; ++i) start("alice");
  EXPECT_EQ(jobs.back().place().place(), 5U);
  for (Job& job : jobs) {
    EXPECT_THAT(job.gpus(), ElementsAre(0));
    EXPECT_EQ(std::ranges::count_if(jobs, [](const Job& one) { return one.grant.has_value(); }), 1);
    finish(job);
  }
  EXPECT_TRUE(shared.entries.empty());
}

TEST_F(Queue, WhoeverHoldsTheFewestGoesFirst) {
  have_gpus(3);
  for (int i = 0; i < 3; ++i) start("heavy");
  const Job& heavy = start("heavy");
  const Job& light = start("light");
  finish(jobs.front());
  EXPECT_THAT(light.gpus(), ElementsAre(0));
  EXPECT_TRUE(heavy.waits());
}

TEST_F(Queue, AnHourOfWaitingCountsAsOneGpuLess) {
  have_gpus(2);
  start("alice");
  Job& blocker = start("carol");
  const Job& alice = start("alice");
  pass(59min, 1s);
  Job& early = start("bob");
  finish(blocker);
  EXPECT_THAT(early.gpus(), ElementsAre(1));
  pass(2min, 1s);
  const Job& late = start("dave");
  finish(early);
  EXPECT_THAT(alice.gpus(), ElementsAre(1));
  EXPECT_TRUE(late.waits());
}

TEST_F(Queue, GpusAreKeptForALargeRequestAtTheHead) {
  have_gpus(3);
  Job& first = start("small");
  Job& second = start("small");
  const Job& large = start("large", {.count = 3});
  Job& newcomer = start("newcomer");
  EXPECT_THAT(newcomer.place().obstacles(), HasSubstr("kept for large"));
  finish(first);
  EXPECT_TRUE(newcomer.waits());
  finish(second);
  EXPECT_THAT(large.gpus(), ElementsAre(0, 1, 2));
}

TEST_F(Queue, NothingIsKeptForARequestThatUnclaimedWorkBlocks) {
  machine.devices = {gpu(0), gpu(1, 30_GiB)};
  start("large", {.count = 2});
  EXPECT_THAT(start("small").gpus(), ElementsAre(0));
}

TEST_F(Queue, AWaiterForOtherGpusIsNotInTheWay) {
  have_gpus(2);
  start("alice", {.only = {0}});
  EXPECT_TRUE(start("alice", {.only = {0}}).waits());
  EXPECT_THAT(start("alice").gpus(), ElementsAre(1));
}

TEST_F(Queue, AStoppedWaiterIsPassedAndKeepsItsPlaceIfItResumes) {
  have_gpus(1);
  Job& holder = start("alice");
  Job& stopped = start("alice");
  Job& second = start("alice");
  const Job& third = start("alice");
  stopped.stopped = true;
  holder.end();
  pass(6s);
  EXPECT_TRUE(second.waits());
  pass(4s);
  EXPECT_THAT(second.gpus(), ElementsAre(0));
  stopped.stopped = false;
  pass(2s);
  finish(second);
  EXPECT_THAT(stopped.gpus(), ElementsAre(0));
  EXPECT_TRUE(third.waits());
}

TEST_F(Queue, AnotherUsersStoppedHeadKeepsNoGpuForLong) {
  have_gpus(2);
  start("alice");
  start("large", {.count = 2}).stopped = true;
  const Job& small = start("small");
  pass(6s);
  EXPECT_TRUE(small.waits());
  pass(3s);
  EXPECT_THAT(small.gpus(), ElementsAre(1));
}

TEST_F(Queue, DetachedWaitersKeepTheirOrderThoughTheyLookSeldom) {
  have_gpus(1);
  for (int i = 0; i < 4; ++i) start("alice", {}, {.detached = true});
  for (Job& job : jobs) {
    for (int second = 0; second < 19; ++second) {
      pass(1s);
      MemoryStore store(shared);
      EXPECT_EQ(std::ssize(read_all(store, RecordKind::ticket)), std::ranges::count_if(jobs, &Job::waits));
    }
    EXPECT_THAT(job.gpus(), ElementsAre(0));
    finish(job);
  }
}

TEST_F(Queue, AHoldEndsOnTime) {
  have_gpus(1);
  start("alice", {}, {.during = 60s});
  const Job& waiter = start("bob");
  pass(59s);
  EXPECT_TRUE(waiter.waits());
  pass(2500ms);
  EXPECT_THAT(waiter.gpus(), ElementsAre(0));
}

TEST_F(Queue, OnlyTheHeadAsksTheDriverAndOthersSeldomListTheStore) {
  machine.devices = {gpu(0, 30_GiB)};
  const Job& head = start("alice");
  const Job& behind = start("alice");
  const int listings = behind.store->listings;
  pass(60s);
  EXPECT_GT(head.readings, 50);
  EXPECT_EQ(behind.readings, 0);
  EXPECT_LE(behind.store->listings - listings, 12);
  machine.devices = {gpu(0)};
  pass(1200ms);
  EXPECT_THAT(head.gpus(), ElementsAre(0));
}

TEST_F(Queue, AWaiterKeepsItsPlaceWhileTheDriverFailsButNotForEver) {
  have_gpus(1);
  Job& holder = start("alice");
  const Job& first = start("alice");
  start("alice");
  driver_fails = true;
  pass(25s);
  driver_fails = false;
  finish(holder);
  EXPECT_THAT(first.gpus(), ElementsAre(0));
  driver_fails = true;
  pass(25s);
  EXPECT_THROW(pass(10s), DriverError);
}

TEST_F(Queue, AWaitThatHasBecomeImpossibleEndsAfterTheDriversTimeout) {
  have_gpus(2);
  start("alice");
  Job& large = start("bob", {.count = 2});
  for (const Seconds lost_for : {25s, 25s}) {
    machine.devices[1].problems = {"it has fallen off the bus"};
    pass(lost_for);
    EXPECT_THAT(large.place().obstacles(), HasSubstr("fallen off the bus"));
    machine.devices[1].problems.clear();
    pass(2s);
  }
  machine.devices.pop_back();
  EXPECT_THROW(pass(35s), NoDeviceError);
}

TEST_F(Queue, SharesCountAsTheirFractionOfAGpu) {
  have_gpus(3);
  start("shares", {.mem = 8_GiB, .only = {0}});
  start("shares", {.mem = 8_GiB, .only = {1}});
  Job& blocker = start("carol");
  start("half", {.mem = 40_GiB, .only = {0}});
  const Job& half = start("half");
  const Job& shares = start("shares");
  finish(blocker);
  EXPECT_THAT(shares.gpus(), ElementsAre(2));
  EXPECT_TRUE(half.waits());
}

// As when a resumed sweep reads a long journal between the two.
TEST_F(Queue, ALateFirstAttemptReadsTheMachineAgain) {
  machine.devices = {gpu(0), gpu(1, 40_GiB)};
  Job& job = prepare("alice");
  machine.devices = {gpu(0, 40_GiB), gpu(1)};
  shared.clock.sleep(1s);
  job.attempt();
  EXPECT_THAT(job.gpus(), ElementsAre(1));
}

TEST_F(Queue, OfTwoWhoChooseOneGpuTheLaterToPublishChoosesAgain) {
  have_gpus(2);
  Job& slow = prepare("alice");
  Job& quick = prepare("bob");
  slow.store->before_claim = [&] {
    if (quick.waits()) quick.attempt();
  };
  slow.attempt();
  EXPECT_THAT(quick.gpus(), ElementsAre(0));
  EXPECT_THAT(slow.gpus(), ElementsAre(1));
}

TEST_F(Queue, NoInterleavingPromisesMoreThanAGpuHas) {
  have_gpus(3);
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): repeatable on purpose
  int overlaps = 0;
  for (int round = 0; round < 200; ++round, jobs.clear()) {
    std::vector<std::pair<Job*, Bytes>> sizes;
    std::vector<Job*> unstarted;
    const auto start_another = [&] {
      if (unstarted.empty()) return;
      Job* job = unstarted.back();
      unstarted.pop_back();
      job->grant = job->place().attempt(false);
    };
    for (int i = 0; i < 6; ++i) {
      const Bytes size = (1 + (random() % 4)) * 20_GiB;
      Request request{.count = 1 + static_cast<int>(random() % 2)};
      if (size < 80_GiB) request.mem = size;
      Job& job = prepare(std::to_string(i), request);
      job.store->before_claim = job.store->after_claim = [&] {
        if (random() % 2 == 0) return;
        overlaps += unstarted.empty() ? 0 : 1;
        start_another();
      };
      sizes.emplace_back(&job, size);
      unstarted.push_back(&job);
    }
    while (!unstarted.empty()) start_another();

    std::map<int, Bytes> promised;
    for (const auto& [job, size] : sizes) {
      for (const int index : job->gpus()) ASSERT_LE(promised[index] += size, 80_GiB) << "round " << round;
    }
    ASSERT_FALSE(promised.empty());
  }
  EXPECT_GT(overlaps, 200);
}

TEST_F(Queue, AWaitEndsAtTheMomentOfARelease) {
  have_gpus(1);
  Job& holder = start("alice");
  const Seconds start = shared.clock.now();
  shared.clock.after(3600.5s, [&] { holder.end(); });
  std::vector<std::string> told;
  const Grant grant = wait_for_grant(prepare("bob").place(), std::nullopt,
                                     {.on_wait = [&](const std::string& news) { told.push_back(news); }});
  EXPECT_NEAR((shared.clock.now() - start).count(), 3600.5, 1e-3);
  EXPECT_THAT(told,
              ElementsAre(HasSubstr("place 1 in the queue\n  GPU 0  claimed      it is held by alice")));
}

TEST_F(Queue, AWaitEndsAtItsTimeout) {
  have_gpus(1);
  start("alice");
  const Seconds start = shared.clock.now();
  EXPECT_THROW(wait_for_grant(prepare("bob").place(), 600s, {}), WaitTimeout);
  EXPECT_NEAR((shared.clock.now() - start).count(), 600, 0.01);
}

}  // namespace
}  // namespace gpudibs::claims
