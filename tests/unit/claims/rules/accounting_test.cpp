#include "claims/rules/accounting.hpp"

#include <gtest/gtest.h>

#include <random>

#include "machines.hpp"
#include "select/room.hpp"

namespace gpudibs::claims {
namespace {

/// Granted at time 0.
Record promise(int pid, Bytes memory, Bytes outsiders = 0) {
  return {.id = std::to_string(pid),
          .gpus = {{"GPU-1000", memory, outsiders}},
          .user = "alice",
          .process = ProcessId{pid}};
}

SelectContext seen_by_bob(const Machine& machine, Records claims,
                          std::chrono::minutes age = std::chrono::minutes(60)) {
  trace_processes(claims, machine, [](int pid) { return Ancestry{{pid}}; });
  SelectContext context;
  account(context, machine, claims, {.purpose = Purpose::job, .user = "bob"}, age);
  return context;
}

std::optional<Bytes> available(const Machine& machine, const Records& claims, int minutes = 60) {
  const Device& device = machine.devices[0];
  return available_memory(device, seen_by_bob(machine, claims, std::chrono::minutes(minutes)).on(device));
}

TEST(Accounting, WithNoProcessListAnOldClaimIsTakenToBeTheGrowthSinceItsGrant) {
  EXPECT_EQ(available(machine_using({10_GiB}), {promise(1, 40_GiB, 10_GiB)}), 30_GiB);
  EXPECT_EQ(available(machine_using({50_GiB}), {promise(1, 40_GiB, 10_GiB)}), 30_GiB);
  EXPECT_EQ(available(machine_using({70_GiB}), {promise(1, 40_GiB, 10_GiB)}), 10_GiB);
  EXPECT_EQ(available(machine_using({2_GiB}), {promise(1, 40_GiB, 10_GiB)}), 38_GiB);
}

TEST(Accounting, WithNoProcessListAYoungClaimCountsInFull) {
  EXPECT_EQ(available(machine_using({30_GiB}), {promise(1, 40_GiB)}, 1), 10_GiB);
  EXPECT_EQ(available(machine_using({30_GiB}), {promise(1, 40_GiB)}, 3), 40_GiB);
}

TEST(Accounting, AJobIsInsideOnlyOneOfItsUsersHolds) {
  Records claims{promise(1, 30_GiB), promise(2, 30_GiB), promise(3, 30_GiB)};
  claims[0].kind = claims[1].kind = ClaimKind::hold;
  EXPECT_EQ(available(machine_using({0}), claims, 1), 20_GiB);
}

TEST(Accounting, AClaimWhoseParentHasEndedStillCountsInsideItsGrandparent) {
  const Machine machine = machine_using({0});
  const Records claims{{.id = "outer", .gpus = {{"GPU-1000"}}, .parent = "ended too"},
                       {.id = "inner", .gpus = {{"GPU-1000"}}, .parent = "ended"}};
  const auto is_taken = [&](const Records& live) {
    SelectContext context;
    account(context, machine, live, {.purpose = Purpose::job, .parent = "outer"}, Seconds());
    return context.on(machine.devices[0]).exclusive;
  };
  EXPECT_TRUE(is_taken(claims));
  EXPECT_FALSE(is_taken({claims[0]}));
}

TEST(Accounting, PromisesNeverExceedAGpu) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): repeatable on purpose
  std::size_t grants = 0;
  for (int round = 0; round < 300; ++round) {
    const Bytes outsiders = random() % 2 * (random() % 40 * 1_GiB);
    Machine machine = machine_using({outsiders});
    Device& device = machine.devices[0];
    const bool listed = round % 2 == 0;
    if (listed) device.processes.push_back({.pid = 999, .memory = outsiders});
    Records claims;
    Bytes promised = 0;
    for (int pid = 1; pid < 12; ++pid) {
      const Bytes wanted = (1 + (random() % 30)) * 1_GiB;
      const bool granted = static_cast<bool>(select(machine, {.mem = wanted}, seen_by_bob(machine, claims)));
      ASSERT_EQ(granted, outsiders + promised + wanted <= 80_GiB) << "round " << round;
      if (!granted) continue;
      promised += wanted;
      claims.push_back(promise(pid, wanted, outsiders));
      const Bytes allocated = wanted / 4 * (random() % 5);
      device.memory = gpu(0, device.memory.used.value_or(0) + allocated).memory;
      if (listed) device.processes.push_back({.pid = pid, .memory = allocated});
    }
    grants += claims.size();
  }
  EXPECT_GT(grants, 1000U);
}

}  // namespace
}  // namespace gpudibs::claims
