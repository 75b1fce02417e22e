#include "claims/rules/trespass.hpp"

#include <gtest/gtest.h>

#include <map>

#include "machines.hpp"

namespace gpudibs::claims {
namespace {

/// Alice's job, with pid 10, has claimed GPU 0 of two.
class Trespasses : public testing::Test {
 public:
  void place(int index, int pid, std::optional<Bytes> memory, Descent descent) {
    machine.devices.at(static_cast<std::size_t>(index)).processes.push_back({.pid = pid, .memory = memory});
    descents[pid] = std::move(descent);
  }

  void place_worker(int index, std::optional<Bytes> memory) {
    place(index, 11, memory, {{{11}, {10}}, "own"});
  }

  void add_bobs_claim(const char* gpu) {
    claims.push_back({.id = "bobs", .gpus = {{gpu}}, .user = "bob", .process = ProcessId{20}});
  }

  std::vector<Sighting> sightings() {
    return sight_processes(machine, claims, [&](int pid) { return descents.at(pid); });
  }

  std::optional<Response> response(bool pids_are_certain = true) {
    const std::vector<Trespass> escapes = find_escapes(job, sightings(), claims, pids_are_certain);
    return escapes.empty() ? std::nullopt : std::optional(escapes.front().response);
  }

  std::size_t outsiders() { return find_outsiders(job, sightings(), claims).size(); }
  std::size_t overruns() { return find_overruns(job, sightings()).size(); }

  Machine machine = machine_using({0, 0});
  WatchedJob job{{.id = "own", .gpus = {{"GPU-1000"}}, .user = "alice", .process = ProcessId{10}}, {10}};
  Records claims{job.claim};
  std::map<int, Descent> descents;
};

TEST_F(Trespasses, AJobOnItsOwnGpuIsLeftAlone) {
  place_worker(0, 9_GiB);
  EXPECT_EQ(response(), std::nullopt);
  EXPECT_EQ(outsiders() + overruns(), 0U);
}

TEST_F(Trespasses, AGpuIsTakenInUnlessItIsReservedOrAnothers) {
  place_worker(1, 9_GiB);
  EXPECT_EQ(response(), Response::take_in);
  claims.push_back({.id = "hold", .gpus = {{"GPU-1001"}}, .kind = ClaimKind::hold, .user = "alice"});
  EXPECT_EQ(response(), Response::take_in);
  machine.devices[1].reserved = "for teaching";
  EXPECT_EQ(response(), Response::stop);
  machine.devices[1].reserved.reset();
  claims.back().user = "bob";
  EXPECT_EQ(response(), Response::stop);
}

TEST_F(Trespasses, OnlyAProcessThatIsTracedWithCertaintyStopsTheJob) {
  add_bobs_claim("GPU-1001");
  place_worker(1, 9_GiB);
  EXPECT_EQ(response(), Response::stop);
  EXPECT_EQ(response(false), Response::report);
  descents[11] = {{{11}, {1}}, "own"};
  EXPECT_EQ(response(), Response::report);
  descents[11] = {{{11}, {10}}, "ended"};
  EXPECT_EQ(response(), Response::report);
  descents[11] = {{{11}, {10, 99}}};  // an earlier process with the job's pid
  EXPECT_EQ(response(), std::nullopt);
}

TEST_F(Trespasses, ASmallContextIsReportedUnlessTheLoadCanOnlyBeItsOwn) {
  place_worker(1, 500_MiB);
  EXPECT_EQ(response(), Response::report);
  machine.devices[1].utilization = 90;
  EXPECT_EQ(response(), Response::take_in);
  add_bobs_claim("GPU-1001");
  EXPECT_EQ(response(), Response::report);  // the load may be left over from Bob's last process
  place(1, 20, 30_GiB, {{{20}}});
  EXPECT_EQ(response(), Response::report);
  place(1, 12, 9_GiB, {{{12}, {10}}});
  EXPECT_EQ(response(), Response::stop);
}

TEST_F(Trespasses, AProcessThatIsAlsoListedOnASliceWithTheSameMemoryHasNotEscaped) {
  add_bobs_claim("GPU-1001");
  place_worker(0, 9_GiB);
  place_worker(1, 9_GiB);
  EXPECT_EQ(response(), Response::stop);
  machine.devices[0].slice = {0, 1, 0};
  machine.devices[1].slice = {1, 1, 1};
  machine.devices[1].index = 0;
  EXPECT_EQ(response(), std::nullopt);
}

TEST_F(Trespasses, AProgramsOwnClaimIsOnlyReportedOn) {
  job.may_act = false;
  place_worker(1, 9_GiB);
  EXPECT_EQ(response(), Response::report);
  add_bobs_claim("GPU-1001");
  EXPECT_EQ(response(), Response::report);
  claims.back().process = ProcessId{10};
  EXPECT_EQ(response(), std::nullopt);
}

TEST_F(Trespasses, AJobThatAnotherStartedAnswersForItself) {
  add_bobs_claim("GPU-1001");
  claims.push_back({.id = "inner", .gpus = {{"GPU-1000"}}, .parent = "own", .process = ProcessId{11}});
  place(1, 11, 9_GiB, {{{11}, {10}}, "inner"});
  EXPECT_EQ(response(), std::nullopt);
  job = {claims.back(), {11}};
  EXPECT_EQ(response(), Response::stop);
}

TEST_F(Trespasses, TheEnclosingClaimNeitherExcusesANestedJobNorStandsInItsWay) {
  claims.push_back({.id = "outer", .gpus = {{"GPU-1000"}, {"GPU-1001"}}, .process = ProcessId{9}});
  job.claim.parent = "outer";
  place(1, 11, 9_GiB, {{{11}, {10}, {9}}, "own"});
  EXPECT_EQ(response(), Response::take_in);
  claims.push_back({.id = "sibling", .gpus = {{"GPU-1001"}}, .user = "alice", .parent = "outer"});
  EXPECT_EQ(response(), Response::stop);
}

TEST_F(Trespasses, AnOutsiderHasNoClaimOnTheGpuAndWasNotAllowedFor) {
  place(0, 20, 9_GiB, {{{20}}});
  EXPECT_EQ(outsiders(), 1U);
  job.first_seen = {{"GPU-1000", 20}};
  EXPECT_EQ(outsiders(), 1U);
  job.claim.gpus[0].outsiders = 9_GiB;
  EXPECT_EQ(outsiders(), 0U);
  job.first_seen.clear();
  add_bobs_claim("GPU-1001");
  EXPECT_EQ(outsiders(), 1U);
  claims.back().gpus = {{"GPU-1000"}};
  EXPECT_EQ(outsiders(), 0U);
}

TEST_F(Trespasses, ADesktopOrAContainerIsNoOutsider) {
  place(0, 20, 9_GiB, {.ancestry = {{20}}, .in_container = true});
  place(0, 21, 1_GiB, {{{21}}});
  machine.devices[0].processes.back().kind = ProcessKind::graphics;
  EXPECT_EQ(outsiders(), 0U);
}

TEST_F(Trespasses, AJobsProcessesAddUpAgainstAllItsShares) {
  claims[0].gpus[0].memory = job.claim.gpus[0].memory = 10_GiB;
  place_worker(0, 6_GiB);
  EXPECT_EQ(overruns(), 0U);
  place(0, 12, 6_GiB, {{{12}, {10}}});
  EXPECT_EQ(overruns(), 1U);
  claims.push_back({.id = "second", .gpus = {{"GPU-1000", 2_GiB}}, .process = ProcessId{10}});
  EXPECT_EQ(overruns(), 0U);
}

}  // namespace
}  // namespace gpudibs::claims
