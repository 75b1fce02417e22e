// Many threads in the library at once, on the simulated driver. `make test-tsan` runs it under
// ThreadSanitizer.

#include <gtest/gtest.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <filesystem>
#include <fstream>
#include <thread>

#include "gpudibs/gpudibs.hpp"

namespace gpudibs {
namespace {

constexpr int healthy_gpus = 4;

/// The last GPU always answers too late, so abandoned workers run beside the rest.
class Threads : public testing::Test {
 protected:
  static std::string folder() { return testing::TempDir() + "gpudibs-threads-" + std::to_string(::getpid()); }

  static void SetUpTestSuite() {
    std::filesystem::create_directory(folder());
    std::ofstream scenario(folder() + "/scenario");
    scenario << "driver\tversion=580.65.06\tcuda=13000\tstatic=1\t\n";
    for (int index = 0; index <= healthy_gpus; ++index) {
      scenario << "gpu\tname=H100\ttotal=" << 80_GiB << "\tuuid=GPU-0000000" << index
               << "-aaaa-bbbb-cccc-000000000000\t"
               << (index == healthy_gpus ? "delay.nvmlDeviceGetMemoryInfo_v2=3000000\t\n" : "\n");
    }
    ::setenv("SIM_SCENARIO", (folder() + "/scenario").c_str(), 1);
    ::setenv("GPUDIBS_DIR", (folder() + "/claims").c_str(), 1);
    ::setenv("GPUDIBS_SYSROOT", folder().c_str(), 1);
    ::setenv("GPUDIBS_DRIVER_TIMEOUT", "2", 1);
    ::setenv("CUDA_VISIBLE_DEVICES", "GPU-00000000,GPU-00000001,GPU-00000002,GPU-00000003", 1);
  }

  static void TearDownTestSuite() { std::filesystem::remove_all(folder()); }

  static void together(int rounds, const std::function<void()>& work) {
    std::array<std::thread, 8> threads;
    for (std::thread& thread : threads) {
      thread = std::thread([&] {
        for (int round = 0; round < rounds; ++round) work();
      });
    }
    for (std::thread& thread : threads) thread.join();
  }
};

TEST_F(Threads, PickAndReadTogether) {
  together(20, [] {
    EXPECT_EQ(pick({.count = 2}).picked.size(), 2U);
    EXPECT_NE(auto_cuda().devices.front(), "cpu");
    set_device_policy({});
    EXPECT_NE(resolve_device().devices.front(), "cpu");
    EXPECT_EQ(memory_pressure(1).memory_info.total_bytes, 80_GiB);
  });
}

TEST_F(Threads, NoTwoHoldOneGpu) {
  std::array<std::atomic<int>, healthy_gpus> holders{};
  together(10, [&] {
    const Claim held = claim();
    std::atomic<int>& count =
        holders.at(static_cast<std::size_t>(held.decision().picked.front().device.index));
    EXPECT_EQ(++count, 1);
    EXPECT_FALSE(status().claims.empty());
    --count;
  });
  EXPECT_TRUE(status().claims.empty());
}

}  // namespace
}  // namespace gpudibs
