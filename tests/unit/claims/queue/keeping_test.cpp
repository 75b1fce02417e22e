// When GPUs are kept idle for a waiter, and when others may pass it.

#include <gmock/gmock.h>

#include <random>

#include "lab.hpp"
#include "queue_fixture.hpp"

namespace gpudibs::claims {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Keeping : public Queue {};

TEST_F(Keeping, GpusAreKeptOnlyBehindYoungClaims) {
  have_gpus(3);
  Job& old = start("old");
  skip(61min);
  Job& large = start("large", {.count = 3});
  EXPECT_THAT(large.place().obstacles(), HasSubstr("kept for this request: nothing, since older claims"));
  skip(5h);
  Job& passer = start("small");
  EXPECT_THAT(passer.gpus(), ElementsAre(1));
  skip(2h);
  old.end();
  EXPECT_TRUE(start("small").waits());  // the passer is 2 hours old, and young to a wait of 7
  EXPECT_THAT(large.place().obstacles(), HasSubstr("kept for this request: GPU 0, 1, 2, since"));
  finish(passer);
  EXPECT_THAT(large.gpus(), ElementsAre(0, 1, 2));
}

TEST_F(Keeping, AClaimThatIsKnownToEndSoonIsYoung) {
  have_gpus(2);
  for (const How& how : {How{.during = 5h}, How{.time_limit = 5h}}) {
    jobs.clear();
    start("old", {}, how);
    skip(230min);
    start("large", {.count = 2});
    Job& early = start("small");
    EXPECT_FALSE(early.waits());
    finish(early);
    skip(12min);
    EXPECT_TRUE(start("small").waits());
  }
}

TEST_F(Keeping, AProgramThatOutstaysItsTimeLimitIsOld) {
  have_gpus(2);
  start("old", {}, {.time_limit = 10min});
  skip(2h);
  start("large", {.count = 2});
  EXPECT_FALSE(start("small").waits());
}

TEST_F(Keeping, AFreedGpuGoesToTheHeadThoughANewcomerLooksFirst) {
  have_gpus(1);
  Job& old = start("old");
  skip(2h);
  const Job& head = start("head");
  old.end();
  EXPECT_TRUE(start("newcomer").waits());
  pass(1s);
  EXPECT_FALSE(head.waits());
}

TEST_F(Keeping, RoomBesideAnOldShareIsKeptOnlyIfItIsEnough) {
  have_gpus(1);
  for (const Bytes wanted : {50_GiB, 70_GiB}) {
    jobs.clear();
    start("old", {.mem = 20_GiB});
    skip(2h);
    start("young", {.mem = 30_GiB});
    start("large", {.mem = wanted});
    EXPECT_EQ(start("small", {.mem = 5_GiB}).waits(), wanted == 50_GiB);
  }
}

TEST_F(Keeping, AUsersLaterRequestPassesOnlyWhileNothingIsKept) {
  have_gpus(2);
  start("other");
  const Job& large = start("alice", {.count = 2});
  const Job& first = start("alice");
  const Job& second = start("alice");
  skip(55min);
  EXPECT_TRUE(first.waits());
  skip(10min);
  EXPECT_THAT(first.gpus(), ElementsAre(1));
  EXPECT_TRUE(large.waits() && second.waits());
}

TEST_F(Keeping, NobodyWaitsBehindAWaiterThatWaitsForTheirOwnClaim) {
  have_gpus(3);
  start("alice", {}, {.pid = 7});
  start("bob", {.count = 3});
  start("alice", {.count = 3});
  EXPECT_TRUE(start("carol").waits());
  EXPECT_TRUE(start("alice").waits());
  const Job& second = start("alice", {}, {.pid = 7});
  pass(3s);
  for (Job& job : jobs) {
    if (job.grant && &job != &jobs.front() && &job != &second) finish(job);
  }
  EXPECT_FALSE(second.waits());
}

TEST_F(Keeping, TwoHoldersDoNotWaitForEachOtherThroughOtherWaiters) {
  have_gpus(4);
  start("alice", {.only = {0}}, {.pid = 7});
  start("carol", {.only = {1}}, {.pid = 8});
  start("bob", {.count = 2, .only = {0, 2}});
  start("dave", {.count = 2, .only = {1, 3}});
  const Job& alice = start("alice", {.only = {3}}, {.pid = 7});
  const Job& carol = start("carol", {.only = {2}}, {.pid = 8});
  pass(2s);
  EXPECT_FALSE(alice.waits() && carol.waits());
}

TEST_F(Keeping, ARequestIsToldWhenOnlyItsOwnReleaseCanServeIt) {
  have_gpus(2);
  start("alice", {}, {.pid = 7});
  start("bob");
  EXPECT_THAT(start("alice", {}, {.pid = 7}).place().obstacles(), Not(HasSubstr("a release of your own")));
  jobs.pop_back();
  EXPECT_THAT(start("alice", {.count = 2}, {.pid = 7}).place().obstacles(),
              HasSubstr("a release of your own"));
}

/// The longest wait of the large jobs among two days of small ones, which keep the machine about full.
template <class Served>
Seconds longest_wait_of_large_jobs(unsigned seed) {
  std::mt19937 random(seed);
  const auto up_to = [&](Seconds most) { return most * std::uniform_real_distribution(0.0, 1.0)(random); };
  std::vector<lab::Job> jobs;
  for (Seconds now{}; now < 48h; now += up_to(24min))
    jobs.push_back({static_cast<int>(random() % 3), 1, now, up_to(3h)});
  // One is of a user who has many small jobs too.
  for (const int user : {0, 3})
    jobs.push_back({user, 7 + static_cast<int>(random() % 2), 3h + up_to(3h), 10min});
  std::ranges::stable_sort(jobs, {}, &lab::Job::submitted);
  Served rule;
  lab::simulate(rule, jobs);
  Seconds longest{};
  for (const lab::Job& job : jobs) {
    if (job.gpus > 1) longest = std::max(longest, job.started.value_or(Seconds::max()) - job.submitted);
  }
  return longest;
}

// After 6 hours at the front every claim is young, and after 8 nobody who holds less comes first. Then the
// machine drains within 3. One large job may have to wait for the other.
TEST(Starvation, NoLargeJobStarves) {
  int starved_without_keeping = 0;
  for (unsigned seed = 1; seed <= 4; ++seed) {
    EXPECT_LT(longest_wait_of_large_jobs<lab::Product>(seed), 15h) << "seed " << seed;
    starved_without_keeping += longest_wait_of_large_jobs<lab::WhateverFits>(seed) > 15h ? 1 : 0;
  }
  EXPECT_GE(starved_without_keeping, 3);
}

}  // namespace
}  // namespace gpudibs::claims
