#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "claims/rules/accounting.hpp"
#include "claims/rules/order.hpp"
#include "machines.hpp"
#include "platform/file.hpp"
#include "select/room.hpp"

namespace gpudibs::claims {
namespace {

using namespace std::chrono_literals;

Record promise(int pid, Bytes memory, Bytes outsiders = 0) {
  return {.id = std::to_string(pid),
          .gpus = {{"GPU-1000", memory, outsiders}},
          .user = "alice",
          .process = platform::ProcessId{.pid = pid},
          .since = now() - 1h};
}

SelectContext seen_by_bob(const Machine& machine, const Records& claims) {
  SelectContext context;
  account(context, machine, claims, {.purpose = Purpose::job, .user = "bob"},
          [](int pid) { return std::vector<platform::ProcessId>{{.pid = pid}}; });
  return context;
}

std::optional<Bytes> available(const Machine& machine, const Records& claims) {
  return available_memory(machine.devices[0], seen_by_bob(machine, claims).on(machine.devices[0]));
}

TEST(Record, TheStoredFormOfVersionOneIsFixed) {
  const std::string stored = platform::read_file(TEST_DATA "/claim-v1").value_or("");
  const Record record = parse_record(stored).value_or(Record());
  EXPECT_EQ(record.gpus.at(0).memory, 20_GiB);
  EXPECT_EQ(record.command, "python train.py");
  EXPECT_EQ(to_text(record), stored);
  for (std::size_t size = 0; size <= stored.find("\n\n"); ++size)
    EXPECT_FALSE(parse_record(stored.substr(0, size)));
  EXPECT_FALSE(parse_record(stored.substr(0, stored.size() - 1)).value_or(record).process);
}

TEST(Record, OptionsAreNotShownToOthers) {
  EXPECT_EQ(command_label({"/usr/bin/python", "src/train.py", "--token", "x"}), "python train.py");
  EXPECT_EQ(command_label({"env", "TOKEN=x", "python"}), "env");
}

TEST(Accounting, WithNoProcessListAnOldClaimIsTakenToBeTheGrowthSinceItsGrant) {
  EXPECT_EQ(available(machine_using({10_GiB}), {promise(1, 40_GiB, 10_GiB)}), 30_GiB);
  EXPECT_EQ(available(machine_using({50_GiB}), {promise(1, 40_GiB, 10_GiB)}), 30_GiB);
  EXPECT_EQ(available(machine_using({70_GiB}), {promise(1, 40_GiB, 10_GiB)}), 10_GiB);
  EXPECT_EQ(available(machine_using({2_GiB}), {promise(1, 40_GiB, 10_GiB)}), 38_GiB);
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

TEST(Fairness, EachFrontIsKeptTheLeastLoadedGpusThatAreLeft) {
  const auto uuid = [](int index) {
    return "GPU-00000000-aaaa-bbbb-cccc-00000000000" + std::to_string(index);
  };
  Record head{.count = 2};
  for (int index = 0; index < 8; ++index) head.gpus.push_back({uuid(index)});
  ClaimsByGpu by_gpu;
  keep_gpus_for(by_gpu, {head, head, head}, {{.gpus = {{uuid(0)}, {uuid(3)}}}});
  for (int index = 0; index < 8; ++index)
    EXPECT_EQ(by_gpu[uuid(index)].kept_for.has_value(), index != 0 && index != 3) << index;
}

TEST(Fairness, AUserWithAPermanentClaimGetsATurnInTheEnd) {
  const Time time = now();
  for (const auto& [waited, first] : {std::pair(30min, "bob"), std::pair(61min, "alice")}) {
    Records heads{{.user = "alice", .since = time - waited}, {.user = "bob", .since = time}};
    order_heads(heads, {promise(1, 1_GiB)}, time);
    EXPECT_EQ(heads.front().user, first);
  }
}

}  // namespace
}  // namespace gpudibs::claims
