#include <gmock/gmock.h>

#include "queue_fixture.hpp"

namespace gpudibs::claims {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class Yielding : public Queue {
 protected:
  Job& start_yielding(const Request& request = {}) { return start("filler", request, {.yields = true}); }

  /// The running jobs that a head asks to end.
  std::vector<const Job*> evicted() {
    MemoryStore store(shared);
    const Records heads = read_all(store, RecordKind::head);
    std::vector<const Job*> found;
    for (const Job& job : jobs) {
      if (job.grant &&
          std::ranges::any_of(heads, [&](const Record& head) { return evicts(head, job.claim().record()); }))
        found.push_back(&job);
    }
    return found;
  }
};

TEST_F(Yielding, ItUsesKeptGpusAndIsEvictedOnlyWhenTheWholeRequestThenFits) {
  have_gpus(2);
  Job& firm = start("alice");
  const Job& large = start("large", {.count = 2});
  Job& filler = start_yielding();
  EXPECT_THAT(filler.gpus(), ElementsAre(1));
  pass(5s);
  EXPECT_THAT(evicted(), IsEmpty());
  finish(firm);
  EXPECT_THAT(evicted(), ElementsAre(&filler));
  EXPECT_TRUE(start_yielding().waits());
  finish(filler);
  EXPECT_THAT(large.gpus(), ElementsAre(0, 1));
}

TEST_F(Yielding, TheNewestGoFirstAndNoMoreThanAreNeeded) {
  have_gpus(4);
  start_yielding();
  const Job& second = start_yielding();
  const Job& third = start_yielding();
  start("alice", {.count = 3});
  pass(5s);
  EXPECT_THAT(evicted(), ElementsAre(&second, &third));
}

TEST_F(Yielding, OneOldClaimGoesRatherThanSeveralNewOnes) {
  have_gpus(2);
  const Job& whole = start_yielding();
  for (int i = 0; i < 3; ++i) start_yielding({.mem = 10_GiB});
  start("alice");
  EXPECT_THAT(evicted(), ElementsAre(&whole));
}

TEST_F(Yielding, AShareEvictsOnlyForTheRoomThatItNeeds) {
  have_gpus(1);
  start("bob", {.mem = 20_GiB});
  start_yielding({.mem = 25_GiB});
  const Job& newest = start_yielding({.mem = 25_GiB});
  start("alice", {.mem = 30_GiB});
  EXPECT_THAT(evicted(), ElementsAre(&newest));
}

TEST_F(Yielding, TwoWaitersEvictTwoClaims) {
  have_gpus(3);
  start_yielding();
  const Job& second = start_yielding();
  const Job& third = start_yielding();
  start("alice");
  start("bob");
  pass(3s);
  EXPECT_THAT(evicted(), ElementsAre(&second, &third));
}

TEST_F(Yielding, ItNeverEvictsAnother) {
  have_gpus(1);
  start_yielding();
  EXPECT_TRUE(start("other", {}, {.yields = true}).waits());
  EXPECT_THAT(evicted(), IsEmpty());
}

TEST_F(Yielding, MemoryThatLingersEvictsNobodyElseAndIsNotRetaken) {
  have_gpus(2);
  start_yielding();
  Job& victim = start_yielding();
  machine.devices[1] = gpu(1, 30_GiB);
  const Job& waiter = start("alice");
  pass(2s);
  victim.end();
  const Job& again = start_yielding();
  pass(10s);
  EXPECT_TRUE(waiter.waits());
  EXPECT_THAT(evicted(), IsEmpty());
  machine.devices[1] = gpu(1);
  pass(2s);
  EXPECT_THAT(waiter.gpus(), ElementsAre(1));
  EXPECT_TRUE(again.waits());
}

TEST_F(Yielding, AProgramThatOutstaysItsGraceIsPassedOver) {
  have_gpus(2);
  const Job& older = start_yielding();
  const Job& deaf = start_yielding();
  start("alice");
  pass(40s);
  EXPECT_THAT(evicted(), ElementsAre(&deaf));
  pass(10s);
  EXPECT_THAT(evicted(), ElementsAre(&older));
}

}  // namespace
}  // namespace gpudibs::claims
