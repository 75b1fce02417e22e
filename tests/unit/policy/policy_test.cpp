#include "gpudibs/policy.hpp"

#include <gtest/gtest.h>

#include <memory>
#include <thread>

namespace gpudibs {
namespace {

TEST(ScopedDevicePolicy, OnesThatEndOutOfOrderLeaveAPolicyThatWasSet) {
  std::thread([] {
    auto scoped = std::make_unique<ScopedDevicePolicy>(DevicePolicy{.idx = 1});
    scoped = std::make_unique<ScopedDevicePolicy>(DevicePolicy{.idx = 2});
    scoped = nullptr;
    EXPECT_EQ(get_device_policy().idx, 1);
  }).join();
}

}  // namespace
}  // namespace gpudibs
