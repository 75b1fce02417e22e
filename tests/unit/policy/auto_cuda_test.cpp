#include <gtest/gtest.h>

#include "gpudibs/pick.hpp"

namespace gpudibs {
namespace {

TEST(AutoCuda, ASmallMinimumOfFreeMemoryIsInBytes) {
  EXPECT_EQ(auto_cuda({.fallback = false, .min_free = 1}, {.from = ":demo"}).devices.size(), 1U);
}

}  // namespace
}  // namespace gpudibs
