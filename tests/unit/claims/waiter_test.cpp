#include "claims/queue/waiter.hpp"

#include <gtest/gtest.h>

#include <filesystem>
#include <thread>

#include "api/acquire.hpp"
#include "machines.hpp"

namespace gpudibs::claims {
namespace {

// As when a resumed sweep reads a long journal between the two.
TEST(Waiter, ALateFirstAttemptReadsTheMachineAgain) {
  const std::string folder = testing::TempDir() + "gpudibs-waiter-" + std::to_string(::getpid());
  ::setenv("GPUDIBS_DIR", folder.c_str(), 1);
  {
    Machine machine = machine_using({0, 40_GiB});
    Waiter waiter(apply_for({}, Purpose::job, "test"), [&] { return machine; }, Seconds(0));
    machine = machine_using({40_GiB, 0});
    std::this_thread::sleep_for(Seconds(0.15));
    const std::optional<Grant> grant = waiter.attempt(false);
    EXPECT_EQ(picked(grant ? grant->decision : Decision()), std::vector{1});
  }
  ::unsetenv("GPUDIBS_DIR");
  std::filesystem::remove_all(folder);
}

}  // namespace
}  // namespace gpudibs::claims
