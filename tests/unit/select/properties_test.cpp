#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <algorithm>
#include <random>

#include "gpudibs/json.hpp"
#include "machines.hpp"

namespace gpudibs {
namespace {

int below(int limit) {
  return *rc::gen::resize(100, rc::gen::inRange(0, limit));
}

/// Few values, so that ties are common.
std::optional<double> any_reading() {
  return below(4) == 0 ? std::nullopt : std::optional(below(4) * 12.5);
}

Machine any_machine() {
  Machine machine{.origin = Origin::saved};
  for (int index = 0, count = 1 + below(9); index < count; ++index) {
    Device device = gpu(index, static_cast<Bytes>(below(5)) * 20_GiB);
    if (below(8) == 0) device.memory = {};
    if (below(8) == 0) device.problems = {"lost"};
    device.visibility.visible = below(4) != 0;
    device.power = any_reading();
    device.temperature = any_reading();
    device.utilization = any_reading();
    machine.devices.push_back(device);
  }
  return machine;
}

Request any_request() {
  Request request{.count = {1 + below(2), 2 + below(4)},
                  .by = static_cast<Criterion>(below(4)),
                  .max_power = any_reading(),
                  .exclude = {std::to_string(below(8))}};
  if (below(2) == 0) request.mem = static_cast<Bytes>(below(5)) * 15_GiB;
  return request;
}

TEST(Property, APickStaysInsideTheMaskAndTheFilters) {
  EXPECT_TRUE(rc::check([] {
    const Machine machine = any_machine();
    const Request request = any_request();
    const Decision decision = select(machine, request);
    RC_ASSERT(decision.picked.size() + decision.passed_over.size() == machine.devices.size());
    const int count = static_cast<int>(decision.picked.size());
    RC_ASSERT(count == 0 || (count >= request.count.least && count <= request.count.most));
    for (const Picked& one : decision.picked) {
      const Device& device = one.device;
      RC_ASSERT(device.visibility.visible && device.problems.empty());
      RC_ASSERT(std::to_string(device.index) != request.exclude.front());
      RC_ASSERT(device.power.value_or(0) <= request.max_power.value_or(1000));
      if (request.mem) RC_ASSERT(device.memory.free && device.memory.free >= request.mem->of(80_GiB));
    }
  }));
}

TEST(Property, APickDoesNotDependOnTheOrderOfListing) {
  EXPECT_TRUE(rc::check([](unsigned seed) {
    Machine machine = any_machine();
    const Request request = any_request();
    const std::string before = explain(select(machine, request));
    std::shuffle(machine.devices.begin(), machine.devices.end(), std::minstd_rand(seed));
    RC_ASSERT(explain(select(machine, request)) == before);
  }));
}

TEST(Property, ASnapshotSurvivesARoundTrip) {
  EXPECT_TRUE(rc::check([] {
    Machine machine = any_machine();
    for (Device& device : machine.devices) device.visibility = {};  // the reader's own mask sets this
    RC_ASSERT(parse_machine(to_json(machine)) == machine);
  }));
}

}  // namespace
}  // namespace gpudibs
