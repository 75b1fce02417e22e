#include <gmock/gmock.h>

#include "gpudibs/errors.hpp"
#include "machines.hpp"

namespace gpudibs {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

bool is_idle(const Device& device) {
  return static_cast<bool>(select({.devices = {device}}, {.idle = true}));
}

TEST(Select, TiesGoToMoreFreeMemoryThenToTheLowerIndex) {
  Machine machine = machine_using({2_GiB, 1_GiB, 1_GiB});
  for (Device& device : machine.devices) device.power = 70;
  EXPECT_THAT(picked(select(machine, {.count = 3, .by = Criterion::power})), ElementsAre(1, 2, 0));
}

TEST(Select, ACountIsMetInFullOrNotAtAll) {
  const Machine machine = machine_using({0, 79_GiB, 0});
  EXPECT_FALSE(select(machine, {.count = 3, .mem = 2_GiB}));
  EXPECT_THAT(picked(select(machine, {.count = {2, 3}, .mem = 2_GiB})), ElementsAre(0, 2));
}

TEST(Select, UnknownRanksLastFailsAMinimumAndPassesAMaximum) {
  Machine machine = machine_using({0, 79_GiB});
  machine.devices[0].memory = {};
  machine.devices[1].temperature = 90;
  EXPECT_THAT(picked(select(machine, {.count = 2})), ElementsAre(1, 0));
  EXPECT_THAT(picked(select(machine, {.count = 2, .by = Criterion::temperature})), ElementsAre(1, 0));
  EXPECT_THAT(picked(select(machine, {.count = Count::all(), .mem = 1_MiB})), ElementsAre(1));
  EXPECT_THAT(picked(select(machine, {.count = Count::all(), .max_temperature = 50})), ElementsAre(0));
  EXPECT_FALSE(select(machine, {.min_capability = Capability{3, 0}}));
}

TEST(Select, AnEntryThatNamesNothingOrTooMuchIsNotSilent) {
  EXPECT_THAT(select(machine_using({0}), {.exclude = {"9"}}).warnings,
              ElementsAre(HasSubstr("names no GPU")));
  EXPECT_THROW(select(machine_using({0, 0}), {.only = {"GPU-100"}}), InputError);
}

TEST(Idle, ToleratesAGibibyte) {
  EXPECT_TRUE(is_idle(gpu(0, 1_GiB)));
  EXPECT_FALSE(is_idle(gpu(0, 1_GiB + 1)));
}

TEST(Idle, UtilizationCountsOnlyWithAComputeProcess) {
  Device device = gpu(0, 100_MiB);
  device.utilization = 100;
  EXPECT_TRUE(is_idle(device));
  device.processes = {{.pid = 1, .memory = 100_MiB}};
  EXPECT_FALSE(is_idle(device));
  device.utilization = 10;
  EXPECT_TRUE(is_idle(device));
}

TEST(Idle, ADesktopIsNotAJob) {
  Device device = gpu(0, 5_GiB);
  device.display = true;
  device.processes = {{.pid = 1, .kind = ProcessKind::graphics, .memory = 2_GiB}};
  EXPECT_TRUE(is_idle(device));
  device.processes.push_back({.pid = 2, .memory = 2_GiB});
  EXPECT_FALSE(is_idle(device));
}

}  // namespace
}  // namespace gpudibs
